! Calls every function of the module, and checks what comes back.
program calls
    use voroflip
    implicit none
    integer, parameter :: nx = 24, ny = 16, nz = 8, long = c_int64_t
    type :: cell
        real(c_double) :: pressure, density
    end type
    real(c_double), target :: field(nx, ny), volume(0:nx + 1, 0:ny + 1, 0:nz + 1)
    type(vf_tracker_config), parameter :: plane = vf_tracker_config( &
        dim=2, size=[nx, ny, 0], periodic=[.true., .true., .false.], threshold=0.5d0)
    type(c_ptr) :: context, tracker
    type(vf_frame) :: frame
    type(vf_table) :: table
    real(c_double), allocatable :: reals(:)
    integer(long), allocatable :: integers(:)
    integer :: x, y, z

    ! Blocks of 3 x 2 (x 2) sites, 8 apart.
    field = reshape([((merge(1, 0, mod(x, 8) < 3 .and. mod(y, 8) < 2), x=0, nx - 1), &
                      y=0, ny - 1)], [nx, ny])
    volume = 1
    do z = 1, nz
        volume(1:nx, 1:ny, z) = merge(field, 0d0, z <= 2)
    end do

    call ok(vf_context_create(vf_context_config(device=VF_DEVICE_CPU, threads=2), context))
    call names()
    call layouts()
    call refusals()
    call sites()
    call rows_and_resuming()
    call points()
    call vf_context_destroy(context)
    print *, vf_version()

contains

    subroutine check(condition, what)
        logical, intent(in) :: condition
        character(*), intent(in) :: what
        if (.not. condition) error stop what//"; the last message was: "//vf_error_message()
    end subroutine

    subroutine ok(status)
        integer(c_int), intent(in) :: status
        call check(status == VF_OK, "a call failed")
    end subroutine

    subroutine refused(status, words)
        integer(c_int), intent(in) :: status
        character(*), intent(in) :: words
        call check(status == VF_ERROR_INPUT .and. index(vf_error_message(), words) > 0, words)
    end subroutine

    subroutine found_blocks(status, what)
        integer(c_int), intent(in) :: status
        character(*), intent(in) :: what
        call check(status == VF_OK, what)
        call ok(vf_tracker_table(tracker, VF_TABLE_DROPLETS, table))
        call vf_table_values(table, "x", reals)
        call check(size(reals) == 6, what)
        call check(all(reals == [1, 9, 17, 1, 9, 17]), what)
        call vf_table_values(table, "y", reals)
        call check(all(reals == [0.5, 0.5, 0.5, 8.5, 8.5, 8.5]), what)
    end subroutine

    subroutine names()
        type(vf_context_info) :: info
        integer(long) :: first, count
        info = vf_context_describe(context)
        call check(info%threads == 2 .and. vf_text(info%transport) == "none", "the context")
        call check(vf_event_name(VF_EVENT_SPLIT) == "split", "the event's name")
        call check(vf_stage_name(VF_STAGE_LINK) == "link", "the stage's name")
        call check(vf_neighbours_name(VF_NEIGHBOURS_CONTACT) == "contact", "the rule's name")
        call check(vf_table_name(VF_TABLE_LINKS) == "links", "the table's name")
        call check(vf_type_size(VF_INT16) == 2, "the type's size")
        call check(vf_agree(vf_exchange_alone(), VF_ERROR_IO) == VF_ERROR_IO, "agreeing")
        call vf_even_slab(10_long, 1, 3, first, count)
        call check(first == 3 .and. count == 3, "the even slab")
    end subroutine

    subroutine layouts()
        real :: packed(3, nx, ny), turned(ny, nx), mirrored(nx, ny)
        type(cell), target :: cells(nx, ny)
        real(c_double), pointer :: densities(:, :)
        packed = 1
        packed(2, :, :) = real(field)
        turned = real(transpose(field))
        mirrored = real(field(nx:1:-1, ny:1:-1))
        cells%pressure = 1
        cells%density = field
        densities => cells%density
        call ok(vf_tracker_create(context, plane, tracker))
        call found_blocks(vf_tracker_step(tracker, field), "an array")
        call found_blocks(vf_tracker_step(tracker, volume(1:nx, 1:ny, 1)), "a halo")
        call found_blocks(vf_tracker_step(tracker, packed(2, :, :)), "one of several quantities")
        call found_blocks(vf_tracker_step(tracker, transpose(turned)), "y fastest")
        call found_blocks(vf_tracker_step(tracker, mirrored(nx:1:-1, ny:1:-1)), "backwards")
        call found_blocks(vf_tracker_step(tracker, cells%density), "a component")
        call found_blocks(vf_tracker_step(tracker, densities), "a pointer to a component")
        call found_blocks(vf_tracker_step(tracker, 2*field - 1), "an expression")
        call found_blocks(vf_tracker_step(tracker, int(field, c_int8_t)), "bytes")
        call found_blocks(vf_tracker_step(tracker, int(field)), "integers")
        call found_blocks(vf_tracker_step(tracker, vf_field(c_loc(field), VF_FLOAT64)), "C's field")
        call found_blocks(vf_tracker_step_strided(tracker, in_place(), frame), "C's strides")
        call check(frame%frame == 11 .and. frame%links == 12, "the counts")
        call vf_tracker_destroy(tracker)

        call ok(vf_tracker_create(context, vf_tracker_config( &
            dim=3, size=[nx, ny, nz], threshold=0.5d0), tracker))
        call ok(vf_tracker_put_mask(tracker, volume(1:nx, 1:ny, 1:nz) >= 0))
        call found_blocks(vf_tracker_step(tracker, volume(1:nx, 1:ny, 1:nz)), "a volume")
        call ok(vf_tracker_sample(tracker, "twice", 2*volume(1:nx, 1:ny, 1:nz)))
        call ok(vf_tracker_table(tracker, VF_TABLE_DROPLETS, table))
        call vf_table_values(table, "twice", reals)
        call check(all(reals == 2), "the volume's sample")
        call vf_tracker_destroy(tracker)
    end subroutine

    type(vf_strided) function in_place()
        in_place = vf_strided(c_loc(field), VF_FLOAT64, size=[nx, ny, 1], stride=[8, 8*nx, 0])
    end function

    subroutine refusals()
        call refused(vf_tracker_create(context, vf_tracker_config(dim=4), tracker), "dim must be")
        call ok(vf_tracker_create(context, plane, tracker))
        call ok(vf_tracker_put_mask_strided(tracker, in_place()))
        call refused(vf_tracker_step(tracker, volume(:, :, 1)), "26 x 18 x 1 sites")
        call refused(vf_tracker_step(tracker, volume(1:nx, 1:ny, :)), "24 x 16 x 10 sites")
        call refused(vf_tracker_step(tracker, volume(1:nx, 1:ny, 1:0)), "the array")
        call refused(vf_tracker_step(tracker, field(:, 1:0)), "24 x 0 x 1 sites")
        call found_blocks(vf_tracker_step(tracker, field), "after refusals")
        call refused(vf_tracker_sample(tracker, "p", field(2:, :)), "23 x 16 x 1 sites")
        call vf_tracker_destroy(tracker)
    end subroutine

    subroutine sites()
        integer(c_int32_t) :: labels(nx, ny)
        logical :: fluid(nx, ny)
        character(20) :: padded = "label"
        fluid = .true.
        fluid(9:11, 1:2) = .false.
        call ok(vf_tracker_create(context, plane, tracker))
        call ok(vf_tracker_put_mask(tracker, fluid))
        call ok(vf_tracker_step(tracker, field, frame))
        call check(frame%droplets == 5, "the mask")
        call ok(vf_tracker_labels(tracker, 0_long, int(ny, long), labels, VF_MEMORY_HOST))
        call check(labels(17, 1) == 2 .and. count(labels > 0) == 30, "the labels")
        call ok(vf_tracker_sample(tracker, padded, real(labels)))
        call ok(vf_tracker_put_sample(tracker, vf_field(c_loc(field), VF_FLOAT64)))
        call ok(vf_tracker_sample(tracker, "put"))
        call ok(vf_tracker_sample_strided(tracker, "strided", in_place()))
        call ok(vf_tracker_table(tracker, VF_TABLE_DROPLETS, table))
        call vf_table_values(table, padded, reals)
        call check(all(reals == [1, 2, 3, 4, 5]), "the sample")
        call vf_table_values(table, "index", integers)
        call check(all(integers == [0, 1, 2, 3, 4]), "a column of int32")
        call vf_table_values(table, "size", reals)
        call check(all(reals == 6), "integers as real numbers")
        call vf_table_values(table, "x", integers)
        call vf_table_values(table, "absent", reals)
        call check(.not. (allocated(integers) .or. allocated(reals)), "columns that are not there")
        call check(c_associated(vf_table_column(table, "put")), "a column's address")
        call ok(vf_tracker_table(tracker, VF_TABLE_LINKS, table))
        call vf_table_values(table, "sx", integers)
        call check(minval(integers) == -1, "a column of int16")
        call vf_tracker_destroy(tracker)
    end subroutine

    subroutine rows_and_resuming()
        integer(long), target :: tracks(6) = [15, 14, 13, 12, 11, 10]
        integer(long) :: first, count
        type(vf_box) :: box
        call ok(vf_tracker_create(context, plane, tracker))
        call vf_tracker_slab(tracker, first, count)
        call check(first == 0 .and. count == ny, "the slab")
        call ok(vf_tracker_shear(tracker, 2d0, 0d0, 0d0))
        call ok(vf_tracker_put(tracker, vf_field(c_loc(field), VF_FLOAT64, rows=ny)))
        call found_blocks(vf_tracker_step(tracker, frame=frame), "rows")
        box = vf_tracker_box(tracker)
        call check(box%xy == 2 .and. box%axis(2) == VF_AXIS_PERIODIC, "the box")
        call ok(vf_tracker_resume(tracker, vf_progress(7, 0, 16, c_loc(tracks))))
        call found_blocks(vf_tracker_step(tracker, field, frame), "resuming")
        call vf_table_values(table, "track", integers)
        call check(frame%frame == 7 .and. all(integers == tracks), "the resumed tracks")
        call vf_tracker_destroy(tracker)
    end subroutine

    ! A rhombus whose short diagonal becomes the long one.
    subroutine points()
        real(c_double), target :: corners(2, 4)
        type(vf_mesh) :: mesh
        call ok(vf_tracker_create(context, vf_tracker_config(dim=2), tracker))
        corners = reshape([-10, 0, 10, 0, 0, -11, 0, 11], [2, 4])
        call ok(vf_tracker_step_points(tracker, vf_points(c_loc(corners), count=4)))
        corners = reshape([-11, 0, 11, 0, 0, -10, 0, 10], [2, 4])
        call ok(vf_tracker_step_points(tracker, vf_points(c_loc(corners), count=4), frame))
        call check(frame%events_of_kind(VF_EVENT_T1) == 1, "the swap")
        call vf_tracker_destroy(tracker)
        call ok(vf_triangulate(context, 2, corners, 4_long, VF_MEMORY_HOST, mesh))
        call check(mesh%simplex_count == 2, "the triangles")
        call vf_mesh_free(mesh)
    end subroutine

end program
