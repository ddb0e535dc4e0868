! embed_mpi.c in Fortran: each MPI rank hands voroflip its own slab of a field.
program embed_mpi
    use mpi_f08
    use voroflip
    implicit none
    integer, parameter :: n = 64
    real(c_double), allocatable :: slab(:, :)
    type(c_ptr) :: exchange, context, tracker
    type(vf_frame) :: frame
    integer(c_int64_t) :: first, rows
    integer :: provided, rank, ranks, x, y

    call MPI_Init_thread(MPI_THREAD_FUNNELED, provided)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks)
    call require(vf_mpi_exchange_create(MPI_COMM_WORLD%MPI_VAL, exchange))
    call require(vf_context_create(vf_context_config(exchange=exchange), context))
    call require(vf_tracker_create(context, vf_tracker_config( &
        dim=2, size=[n, n, 0], periodic=[.true., .true., .false.], threshold=0.5d0), tracker))

    call vf_tracker_slab(tracker, first, rows) ! or choose the slabs, with own_slab
    allocate (slab(0:n - 1, first:first + rows - 1))
    do y = lbound(slab, 2), ubound(slab, 2)
        slab(:, y) = [(merge(1, 0, mod(x, 8) < 5 .and. mod(y, 8) < 5), x=0, n - 1)]
    end do
    call require(vf_tracker_step(tracker, slab, frame))
    if (rank == 0) print '(i0, " droplets and ", i0, " links on ", i0, " ranks")', &
        frame%droplets, frame%links, ranks

    call vf_tracker_destroy(tracker)
    call vf_context_destroy(context)
    call vf_mpi_exchange_destroy(exchange)
    call MPI_Finalize()

contains

    ! Collective calls fail on all ranks alike.
    subroutine require(status)
        integer(c_int), intent(in) :: status
        if (status /= VF_OK) error stop "voroflip: "//vf_error_message()
    end subroutine

end program
