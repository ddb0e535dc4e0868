! voroflip for Fortran 2018: voroflip.h under the same names, with Fortran's strings and arrays.
! Contexts, trackers and exchanges are type(c_ptr). Indices count from 0. See docs/api.md.
module voroflip
    use, intrinsic :: iso_c_binding
    implicit none
    private :: array_2d, array_3d, first_site, distance, find_column, integer_values, &
               real_values, sample_rows, step_float_2d, step_float_3d, step_double_2d, &
               step_double_3d, step_byte_2d, step_byte_3d, step_int_2d, step_int_3d, &
               mask_logical_2d, mask_logical_3d, mask_byte_2d, mask_byte_3d, mask_int_2d, &
               mask_int_3d, sample_float_2d, sample_float_3d, sample_double_2d, sample_double_3d

    enum, bind(c)
        enumerator :: VF_OK, VF_ERROR_INPUT, VF_ERROR_MEMORY, VF_ERROR_DEVICE, VF_ERROR_EXCHANGE, &
                      VF_ERROR_IO
    end enum
    enum, bind(c)
        enumerator :: VF_FLOAT32, VF_FLOAT64, VF_FLOAT16, VF_INT8, VF_UINT8, VF_INT16, VF_UINT16, &
                      VF_INT32, VF_UINT32, VF_INT64, VF_UINT64
    end enum
    enum, bind(c)
        enumerator :: VF_MEMORY_HOST, VF_MEMORY_GPU
    end enum
    enum, bind(c)
        enumerator :: VF_DEVICE_AUTO, VF_DEVICE_CPU, VF_DEVICE_GPU
    end enum
    enum, bind(c)
        enumerator :: VF_NEIGHBOURS_DELAUNAY, VF_NEIGHBOURS_DIGITAL, VF_NEIGHBOURS_LAGUERRE, &
                      VF_NEIGHBOURS_CONTACT, VF_NEIGHBOUR_RULES
    end enum
    enum, bind(c)
        enumerator :: VF_MATCH_FLOW, VF_MATCH_NEAREST
    end enum
    enum, bind(c)
        enumerator :: VF_AXIS_OPEN, VF_AXIS_WALLED, VF_AXIS_PERIODIC
    end enum
    enum, bind(c)
        enumerator :: VF_STAGE_FLAG, VF_STAGE_LABEL, VF_STAGE_MEASURE, VF_STAGE_LINK, &
                      VF_STAGE_MATCH, VF_STAGE_DIFF, VF_STAGE_EVENTS, VF_STAGES
    end enum
    enum, bind(c)
        enumerator :: VF_EVENT_T1, VF_EVENT_COMPLEX, VF_EVENT_BOUNDARY, VF_EVENT_HALF, &
                      VF_EVENT_FLIP23, VF_EVENT_FLIP32, VF_EVENT_BIRTH, VF_EVENT_DEATH, &
                      VF_EVENT_UNMATCHED, VF_EVENT_MERGE, VF_EVENT_SPLIT, VF_EVENT_KINDS
    end enum
    enum, bind(c)
        enumerator :: VF_LOST, VF_GAINED
    end enum
    enum, bind(c)
        enumerator :: VF_TABLE_DROPLETS, VF_TABLE_LINKS, VF_TABLE_CHANGES, VF_TABLE_EVENTS, &
                      VF_TABLE_LINEAGE, VF_TABLES
    end enum
    enum, bind(c)
        enumerator :: VF_TOUCH_LEFT = 1, VF_TOUCH_RIGHT = 2, VF_TOUCH_DOWN = 4, VF_TOUCH_UP = 8, &
                      VF_TOUCH_BACK = 16, VF_TOUCH_FRONT = 32, VF_TOUCH_OBSTACLE = 64
        enumerator :: VF_MAX_SAMPLES = 16, VF_SAMPLE_NAME_BYTES = 32, VF_MAX_COLUMNS = 40
    end enum

    type, bind(c) :: vf_context_config
        integer(c_int) :: device = VF_DEVICE_AUTO
        logical(c_bool) :: keep_current_gpu = .false.
        type(c_ptr) :: stream = c_null_ptr
        integer(c_int) :: threads = 0
        integer(c_size_t) :: memory_limit = 0
        type(c_ptr) :: exchange = c_null_ptr
    end type

    type, bind(c) :: vf_context_info
        integer(c_int) :: device
        type(c_ptr) :: device_name, transport
        integer(c_int) :: rank, ranks, threads
        integer(c_size_t) :: peak_bytes
    end type

    type, bind(c) :: vf_tracker_config
        integer(c_int) :: dim = 0
        integer(c_int64_t) :: size(3) = 0
        logical(c_bool) :: periodic(3) = .false., walls(3) = .false.
        real(c_double) :: spacing(3) = 0, threshold = 0
        logical(c_bool) :: below = .false., face_connectivity = .false.
        integer(c_int64_t) :: min_size = 0, max_size = 0
        logical(c_bool) :: own_slab = .false.
        integer(c_int64_t) :: slab_first = 0, slab_count = 0
        real(c_double) :: max_move = 0
        logical(c_bool) :: measure_cells = .false., time_stages = .false.
        integer(c_int) :: neighbours = VF_NEIGHBOURS_DELAUNAY, matching = VF_MATCH_FLOW
        real(c_double) :: gap = 0
        logical(c_bool) :: labelled = .false.
        real(c_double) :: separate = 0
    end type

    type, bind(c) :: vf_field
        type(c_ptr) :: data = c_null_ptr
        integer(c_int) :: type = VF_FLOAT32, memory = VF_MEMORY_HOST
        integer(c_int64_t) :: row_stride = 0, first_row = 0, rows = 0
    end type

    type, bind(c) :: vf_strided
        type(c_ptr) :: data = c_null_ptr
        integer(c_int) :: type = VF_FLOAT32, memory = VF_MEMORY_HOST
        integer(c_int64_t) :: size(3) = 0, stride(3) = 0
    end type

    type, bind(c) :: vf_box
        integer(c_int) :: axis(3) = VF_AXIS_OPEN
        real(c_double) :: low(3) = 0, high(3) = 0, xy = 0, xz = 0, yz = 0
    end type

    type, bind(c) :: vf_points
        type(c_ptr) :: coordinates = c_null_ptr, ids = c_null_ptr
        logical(c_bool) :: has_ids = .false.
        integer(c_int64_t) :: count = 0
        integer(c_int) :: memory = VF_MEMORY_HOST
        type(vf_box) :: box = vf_box()
        type(c_ptr) :: radii = c_null_ptr
    end type

    type, bind(c) :: vf_frame
        integer(c_int64_t) :: frame, droplets, links, lost, gained, percolating
        integer(c_int64_t) :: events, events_of_kind(0:VF_EVENT_KINDS - 1)
        integer(c_int64_t) :: nans, coincident, coincident_pair(2)
        real(c_double) :: stage_ms(0:VF_STAGES - 1)
        integer(c_int64_t) :: tracks
    end type

    type, bind(c) :: vf_progress
        integer(c_int64_t) :: frames = 0, events = 0, tracks = 0
        type(c_ptr) :: last_tracks = c_null_ptr
    end type

    type, bind(c) :: vf_column
        type(c_ptr) :: name
        integer(c_int) :: type
        type(c_ptr) :: data
    end type

    type, bind(c) :: vf_table
        integer(c_int64_t) :: rows = 0
        integer(c_int) :: column_count = 0
        type(vf_column) :: columns(VF_MAX_COLUMNS) = vf_column(c_null_ptr, 0, c_null_ptr)
    end type

    type, bind(c) :: vf_mesh
        integer(c_int64_t) :: simplex_count = 0
        type(c_ptr) :: simplices = c_null_ptr, neighbours = c_null_ptr
        integer(c_int64_t) :: merged = 0
        type(c_ptr) :: twins = c_null_ptr
    end type

    interface
        integer(c_size_t) function vf_type_size(type) bind(c)
            import
            integer(c_int), value :: type
        end function

        type(c_ptr) function vf_exchange_alone() bind(c)
            import
        end function

        ! Takes the integer of the module mpi, or the MPI_VAL of a communicator of mpi_f08.
        integer(c_int) function vf_mpi_exchange_create(communicator, exchange) &
            bind(c, name="vf_mpi_exchange_create_fortran")
            import
            integer(c_int), value :: communicator
            type(c_ptr), intent(out) :: exchange
        end function

        subroutine vf_mpi_exchange_destroy(exchange) bind(c)
            import
            type(c_ptr), value :: exchange
        end subroutine

        integer(c_int) function vf_agree(exchange, status) bind(c)
            import
            type(c_ptr), value :: exchange
            integer(c_int), value :: status
        end function

        integer(c_int) function vf_context_create(config, context) bind(c)
            import
            type(vf_context_config), intent(in), optional :: config
            type(c_ptr), intent(out) :: context
        end function

        subroutine vf_context_destroy(context) bind(c)
            import
            type(c_ptr), value :: context
        end subroutine

        type(vf_context_info) function vf_context_describe(context) bind(c)
            import
            type(c_ptr), value :: context
        end function

        integer(c_int) function vf_tracker_create(context, config, tracker) bind(c)
            import
            type(c_ptr), value :: context
            type(vf_tracker_config), intent(in) :: config
            type(c_ptr), intent(out) :: tracker
        end function

        subroutine vf_tracker_destroy(tracker) bind(c)
            import
            type(c_ptr), value :: tracker
        end subroutine

        subroutine vf_tracker_slab(tracker, first, count) bind(c)
            import
            type(c_ptr), value :: tracker
            integer(c_int64_t), intent(out) :: first, count
        end subroutine

        subroutine vf_even_slab(length, rank, ranks, first, count) bind(c)
            import
            integer(c_int64_t), value :: length
            integer(c_int), value :: rank, ranks
            integer(c_int64_t), intent(out) :: first, count
        end subroutine

        integer(c_int) function vf_tracker_put(tracker, rows) bind(c)
            import
            type(c_ptr), value :: tracker
            type(vf_field), intent(in) :: rows
        end function

        integer(c_int) function vf_tracker_put_sample(tracker, rows) bind(c)
            import
            type(c_ptr), value :: tracker
            type(vf_field), intent(in) :: rows
        end function

        integer(c_int) function vf_tracker_shear(tracker, xy, xz, yz) bind(c)
            import
            type(c_ptr), value :: tracker
            real(c_double), value :: xy, xz, yz
        end function

        integer(c_int) function vf_tracker_step_points(tracker, points, frame) bind(c)
            import
            type(c_ptr), value :: tracker
            type(vf_points), intent(in) :: points
            type(vf_frame), intent(out), optional :: frame
        end function

        type(vf_box) function vf_tracker_box(tracker) bind(c)
            import
            type(c_ptr), value :: tracker
        end function

        integer(c_int) function vf_tracker_resume(tracker, progress) bind(c)
            import
            type(c_ptr), value :: tracker
            type(vf_progress), intent(in) :: progress
        end function

        integer(c_int) function vf_tracker_labels(tracker, first_row, rows, labels, memory) bind(c)
            import
            type(c_ptr), value :: tracker
            integer(c_int64_t), value :: first_row, rows
            integer(c_int32_t), intent(inout) :: labels(*)
            integer(c_int), value :: memory
        end function

        integer(c_int) function vf_tracker_table(tracker, kind, table) bind(c)
            import
            type(c_ptr), value :: tracker
            integer(c_int), value :: kind
            type(vf_table), intent(out) :: table
        end function

        integer(c_int) function vf_triangulate(context, dim, coordinates, count, memory, mesh) &
            bind(c)
            import
            type(c_ptr), value :: context
            integer(c_int), value :: dim, memory
            real(c_double), intent(in) :: coordinates(*)
            integer(c_int64_t), value :: count
            type(vf_mesh), intent(out) :: mesh
        end function

        subroutine vf_mesh_free(mesh) bind(c)
            import
            type(vf_mesh), intent(inout) :: mesh
        end subroutine
    end interface

    ! These three take a vf_field, a vf_strided, or this rank's slab as an array (x, y[, z]).
    interface vf_tracker_step
        integer(c_int) function vf_tracker_step(tracker, field, frame) bind(c)
            import
            type(c_ptr), value :: tracker
            type(vf_field), intent(in), optional :: field
            type(vf_frame), intent(out), optional :: frame
        end function

        integer(c_int) function vf_tracker_step_strided(tracker, strided, frame) bind(c)
            import
            type(c_ptr), value :: tracker
            type(vf_strided), intent(in) :: strided
            type(vf_frame), intent(out), optional :: frame
        end function

        module procedure step_float_2d, step_float_3d, step_double_2d, step_double_3d, &
                         step_byte_2d, step_byte_3d, step_int_2d, step_int_3d
    end interface

    interface vf_tracker_put_mask
        integer(c_int) function vf_tracker_put_mask(tracker, mask) bind(c)
            import
            type(c_ptr), value :: tracker
            type(vf_field), intent(in) :: mask
        end function

        integer(c_int) function vf_tracker_put_mask_strided(tracker, mask) bind(c)
            import
            type(c_ptr), value :: tracker
            type(vf_strided), intent(in) :: mask
        end function

        module procedure mask_logical_2d, mask_logical_3d, mask_byte_2d, mask_byte_3d, &
                         mask_int_2d, mask_int_3d
    end interface

    interface vf_tracker_sample
        module procedure sample_rows, vf_tracker_sample_strided, sample_float_2d, &
                         sample_float_3d, sample_double_2d, sample_double_3d
    end interface

    ! Copies a column to an allocatable array of real(c_double) or integer(c_int64_t). That is left
    ! unallocated if there is no such column, or if integers are asked of real numbers.
    interface vf_table_values
        module procedure integer_values, real_values
    end interface

contains

    ! ---- Strings ----

    ! The text of a C string, such as a name in a vf_context_info or vf_column.
    function vf_text(address) result(text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable :: text
        character(kind=c_char), pointer :: letters(:)
        interface
            integer(c_size_t) function c_strlen(address) bind(c, name="strlen")
                import
                type(c_ptr), value :: address
            end function
        end interface
        text = ""
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [c_strlen(address)])
        text = transfer(letters, repeat(" ", size(letters)))
    end function

    function vf_error_message() result(text)
        character(:), allocatable :: text
        interface
            type(c_ptr) function message() bind(c, name="vf_error_message")
                import
            end function
        end interface
        text = vf_text(message())
    end function

    function vf_version() result(text)
        character(:), allocatable :: text
        interface
            type(c_ptr) function version() bind(c, name="vf_version")
                import
            end function
        end interface
        text = vf_text(version())
    end function

    function vf_stage_name(stage) result(text)
        integer(c_int), intent(in) :: stage
        character(:), allocatable :: text
        interface
            type(c_ptr) function stage_name(stage) bind(c, name="vf_stage_name")
                import
                integer(c_int), value :: stage
            end function
        end interface
        text = vf_text(stage_name(stage))
    end function

    function vf_event_name(kind) result(text)
        integer(c_int), intent(in) :: kind
        character(:), allocatable :: text
        interface
            type(c_ptr) function event_name(kind) bind(c, name="vf_event_name")
                import
                integer(c_int), value :: kind
            end function
        end interface
        text = vf_text(event_name(kind))
    end function

    function vf_neighbours_name(rule) result(text)
        integer(c_int), intent(in) :: rule
        character(:), allocatable :: text
        interface
            type(c_ptr) function neighbours_name(rule) bind(c, name="vf_neighbours_name")
                import
                integer(c_int), value :: rule
            end function
        end interface
        text = vf_text(neighbours_name(rule))
    end function

    function vf_table_name(kind) result(text)
        integer(c_int), intent(in) :: kind
        character(:), allocatable :: text
        interface
            type(c_ptr) function table_name(kind) bind(c, name="vf_table_name")
                import
                integer(c_int), value :: kind
            end function
        end interface
        text = vf_text(table_name(kind))
    end function

    ! ---- Arrays, which are described where they lie ----

    type(vf_strided) function first_site(site) result(array)
        class(*), intent(in), target :: site
        select type (site)
        type is (real(c_float))
            array = vf_strided(c_loc(site), VF_FLOAT32)
        type is (real(c_double))
            array = vf_strided(c_loc(site), VF_FLOAT64)
        type is (integer(c_int8_t))
            array = vf_strided(c_loc(site), VF_INT8)
        type is (integer(c_int32_t))
            array = vf_strided(c_loc(site), VF_INT32)
        type is (logical) ! unsigned, since .true. may be -1
            array = vf_strided(c_loc(site), merge(VF_UINT32, VF_UINT64, storage_size(site) == 32))
        class default
            array = vf_strided()
        end select
    end function

    integer(c_int64_t) function distance(array, site)
        type(vf_strided), intent(in) :: array
        class(*), intent(in), target :: site
        type(vf_strided) :: other
        other = first_site(site)
        distance = transfer(other%data, 0_c_intptr_t) - transfer(array%data, 0_c_intptr_t)
    end function

    type(vf_strided) function array_2d(values) result(array)
        class(*), intent(in), target :: values(:, :)
        array = vf_strided()
        if (all(shape(values) > 0)) then
            array = first_site(values(1, 1))
            if (size(values, 1) > 1) array%stride(1) = distance(array, values(2, 1))
            if (size(values, 2) > 1) array%stride(2) = distance(array, values(1, 2))
        end if
        array%size = [shape(values), 1]
    end function

    type(vf_strided) function array_3d(values) result(array)
        class(*), intent(in), target :: values(:, :, :)
        array = vf_strided()
        if (all(shape(values) > 0)) then
            array = first_site(values(1, 1, 1))
            if (size(values, 1) > 1) array%stride(1) = distance(array, values(2, 1, 1))
            if (size(values, 2) > 1) array%stride(2) = distance(array, values(1, 2, 1))
            if (size(values, 3) > 1) array%stride(3) = distance(array, values(1, 1, 2))
        end if
        array%size = shape(values)
    end function

    ! One procedure for each type and rank: given a component of an array, such as cells%density,
    ! gfortran hands a class(*) argument the wrong values.

    integer(c_int) function step_float_2d(tracker, values, frame) result(status)
        type(c_ptr), intent(in) :: tracker
        real(c_float), intent(in), target :: values(:, :)
        type(vf_frame), intent(out), optional :: frame
        status = vf_tracker_step_strided(tracker, array_2d(values), frame)
    end function

    integer(c_int) function step_float_3d(tracker, values, frame) result(status)
        type(c_ptr), intent(in) :: tracker
        real(c_float), intent(in), target :: values(:, :, :)
        type(vf_frame), intent(out), optional :: frame
        status = vf_tracker_step_strided(tracker, array_3d(values), frame)
    end function

    integer(c_int) function step_double_2d(tracker, values, frame) result(status)
        type(c_ptr), intent(in) :: tracker
        real(c_double), intent(in), target :: values(:, :)
        type(vf_frame), intent(out), optional :: frame
        status = vf_tracker_step_strided(tracker, array_2d(values), frame)
    end function

    integer(c_int) function step_double_3d(tracker, values, frame) result(status)
        type(c_ptr), intent(in) :: tracker
        real(c_double), intent(in), target :: values(:, :, :)
        type(vf_frame), intent(out), optional :: frame
        status = vf_tracker_step_strided(tracker, array_3d(values), frame)
    end function

    integer(c_int) function step_byte_2d(tracker, values, frame) result(status)
        type(c_ptr), intent(in) :: tracker
        integer(c_int8_t), intent(in), target :: values(:, :)
        type(vf_frame), intent(out), optional :: frame
        status = vf_tracker_step_strided(tracker, array_2d(values), frame)
    end function

    integer(c_int) function step_byte_3d(tracker, values, frame) result(status)
        type(c_ptr), intent(in) :: tracker
        integer(c_int8_t), intent(in), target :: values(:, :, :)
        type(vf_frame), intent(out), optional :: frame
        status = vf_tracker_step_strided(tracker, array_3d(values), frame)
    end function

    integer(c_int) function step_int_2d(tracker, values, frame) result(status)
        type(c_ptr), intent(in) :: tracker
        integer(c_int32_t), intent(in), target :: values(:, :)
        type(vf_frame), intent(out), optional :: frame
        status = vf_tracker_step_strided(tracker, array_2d(values), frame)
    end function

    integer(c_int) function step_int_3d(tracker, values, frame) result(status)
        type(c_ptr), intent(in) :: tracker
        integer(c_int32_t), intent(in), target :: values(:, :, :)
        type(vf_frame), intent(out), optional :: frame
        status = vf_tracker_step_strided(tracker, array_3d(values), frame)
    end function

    integer(c_int) function mask_logical_2d(tracker, values) result(status)
        type(c_ptr), intent(in) :: tracker
        logical, intent(in), target :: values(:, :)
        status = vf_tracker_put_mask_strided(tracker, array_2d(values))
    end function

    integer(c_int) function mask_logical_3d(tracker, values) result(status)
        type(c_ptr), intent(in) :: tracker
        logical, intent(in), target :: values(:, :, :)
        status = vf_tracker_put_mask_strided(tracker, array_3d(values))
    end function

    integer(c_int) function mask_byte_2d(tracker, values) result(status)
        type(c_ptr), intent(in) :: tracker
        integer(c_int8_t), intent(in), target :: values(:, :)
        status = vf_tracker_put_mask_strided(tracker, array_2d(values))
    end function

    integer(c_int) function mask_byte_3d(tracker, values) result(status)
        type(c_ptr), intent(in) :: tracker
        integer(c_int8_t), intent(in), target :: values(:, :, :)
        status = vf_tracker_put_mask_strided(tracker, array_3d(values))
    end function

    integer(c_int) function mask_int_2d(tracker, values) result(status)
        type(c_ptr), intent(in) :: tracker
        integer(c_int32_t), intent(in), target :: values(:, :)
        status = vf_tracker_put_mask_strided(tracker, array_2d(values))
    end function

    integer(c_int) function mask_int_3d(tracker, values) result(status)
        type(c_ptr), intent(in) :: tracker
        integer(c_int32_t), intent(in), target :: values(:, :, :)
        status = vf_tracker_put_mask_strided(tracker, array_3d(values))
    end function

    integer(c_int) function sample_float_2d(tracker, name, values) result(status)
        type(c_ptr), intent(in) :: tracker
        character(*), intent(in) :: name
        real(c_float), intent(in), target :: values(:, :)
        status = vf_tracker_sample_strided(tracker, name, array_2d(values))
    end function

    integer(c_int) function sample_float_3d(tracker, name, values) result(status)
        type(c_ptr), intent(in) :: tracker
        character(*), intent(in) :: name
        real(c_float), intent(in), target :: values(:, :, :)
        status = vf_tracker_sample_strided(tracker, name, array_3d(values))
    end function

    integer(c_int) function sample_double_2d(tracker, name, values) result(status)
        type(c_ptr), intent(in) :: tracker
        character(*), intent(in) :: name
        real(c_double), intent(in), target :: values(:, :)
        status = vf_tracker_sample_strided(tracker, name, array_2d(values))
    end function

    integer(c_int) function sample_double_3d(tracker, name, values) result(status)
        type(c_ptr), intent(in) :: tracker
        character(*), intent(in) :: name
        real(c_double), intent(in), target :: values(:, :, :)
        status = vf_tracker_sample_strided(tracker, name, array_3d(values))
    end function

    integer(c_int) function sample_rows(tracker, name, field) result(status)
        type(c_ptr), intent(in) :: tracker
        character(*), intent(in) :: name
        type(vf_field), intent(in), optional :: field
        interface
            integer(c_int) function c_sample(tracker, name, field) &
                bind(c, name="vf_tracker_sample")
                import
                type(c_ptr), value :: tracker
                character(kind=c_char), intent(in) :: name(*)
                type(vf_field), intent(in), optional :: field
            end function
        end interface
        status = c_sample(tracker, trim(name)//c_null_char, field)
    end function

    integer(c_int) function vf_tracker_sample_strided(tracker, name, strided) result(status)
        type(c_ptr), intent(in) :: tracker
        character(*), intent(in) :: name
        type(vf_strided), intent(in) :: strided
        interface
            integer(c_int) function c_sample_strided(tracker, name, strided) &
                bind(c, name="vf_tracker_sample_strided")
                import
                type(c_ptr), value :: tracker
                character(kind=c_char), intent(in) :: name(*)
                type(vf_strided), intent(in) :: strided
            end function
        end interface
        status = c_sample_strided(tracker, trim(name)//c_null_char, strided)
    end function

    ! ---- Tables ----

    ! The named column, or one of the type -1.
    type(vf_column) function find_column(table, name) result(column)
        type(vf_table), intent(in) :: table
        character(*), intent(in) :: name
        integer :: at
        column = vf_column(c_null_ptr, -1, c_null_ptr)
        do at = 1, table%column_count
            if (vf_text(table%columns(at)%name) == name) column = table%columns(at)
        end do
    end function

    type(c_ptr) function vf_table_column(table, name) result(data)
        type(vf_table), intent(in) :: table
        character(*), intent(in) :: name
        type(vf_column) :: column
        column = find_column(table, name)
        data = column%data
    end function

    subroutine integer_values(table, name, values)
        type(vf_table), intent(in) :: table
        character(*), intent(in) :: name
        integer(c_int64_t), allocatable, intent(out) :: values(:)
        type(vf_column) :: column
        integer(c_int8_t), pointer :: bytes(:)
        integer(c_int16_t), pointer :: shorts(:)
        integer(c_int32_t), pointer :: words(:)
        integer(c_int64_t), pointer :: longs(:)
        column = find_column(table, name)
        if (all(column%type /= [VF_UINT8, VF_INT16, VF_INT32, VF_INT64])) return
        allocate (values(table%rows))
        if (table%rows == 0) return
        select case (column%type)
        case (VF_UINT8)
            call c_f_pointer(column%data, bytes, [table%rows])
            values(:) = iand(int(bytes), 255)
        case (VF_INT16)
            call c_f_pointer(column%data, shorts, [table%rows])
            values(:) = shorts
        case (VF_INT32)
            call c_f_pointer(column%data, words, [table%rows])
            values(:) = words
        case default
            call c_f_pointer(column%data, longs, [table%rows])
            values(:) = longs
        end select
    end subroutine

    subroutine real_values(table, name, values)
        type(vf_table), intent(in) :: table
        character(*), intent(in) :: name
        real(c_double), allocatable, intent(out) :: values(:)
        type(vf_column) :: column
        real(c_double), pointer :: reals(:)
        integer(c_int64_t), allocatable :: integers(:)
        column = find_column(table, name)
        if (column%type /= VF_FLOAT64) then
            call integer_values(table, name, integers)
            if (allocated(integers)) values = real(integers, c_double)
            return
        end if
        allocate (values(table%rows))
        if (table%rows == 0) return
        call c_f_pointer(column%data, reals, [table%rows])
        values(:) = reals
    end subroutine

end module
