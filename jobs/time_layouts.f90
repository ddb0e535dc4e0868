! Times a frame of a Fortran array in several layouts, on one thread. See docs/api.md.
program time_layouts
    use voroflip
    implicit none
    integer, parameter :: sizes(2) = [256, 4096], rounds = 15
    character(*), parameter :: names(5) = [character(12) :: &
        "vf_field", "array", "halo", "one of three", "y fastest"]
    real, allocatable, target :: plain(:, :), haloed(:, :), packed(:, :, :), turned(:, :)
    type(c_ptr) :: context, tracker
    real(c_double) :: start, finish, best
    integer :: which, n, layout, round, x, y, status

    if (vf_context_create(vf_context_config(VF_DEVICE_CPU, threads=1), context) /= VF_OK) error stop
    do which = 1, size(sizes)
        n = sizes(which)
        allocate (plain(n, n), haloed(0:n + 1, 0:n + 1), packed(3, n, n))
        do concurrent(x=1:n, y=1:n) ! staggered discs, 32 sites apart
            plain(x, y) = 150 - (mod(x + 13*mod(y/32, 2), 32) - 16)**2 - (mod(y, 32) - 16)**2
        end do
        haloed(1:n, 1:n) = plain
        packed(2, :, :) = plain
        turned = transpose(plain)
        status = vf_tracker_create(context, vf_tracker_config( &
            dim=2, size=[n, n, 0], periodic=[.true., .true., .false.]), tracker)
        do layout = 1, size(names)
            best = huge(best)
            do round = 1, rounds
                call cpu_time(start)
                if (layout == 1) status = vf_tracker_step(tracker, vf_field(c_loc(plain)))
                if (layout == 2) status = vf_tracker_step(tracker, plain)
                if (layout == 3) status = vf_tracker_step(tracker, haloed(1:n, 1:n))
                if (layout == 4) status = vf_tracker_step(tracker, packed(2, :, :))
                if (layout == 5) status = vf_tracker_step(tracker, transpose(turned))
                call cpu_time(finish)
                if (status /= VF_OK) error stop vf_error_message()
                best = min(best, finish - start)
            end do
            print '(i5, 2x, a, f9.3, " ms")', n, names(layout), 1d3*best
        end do
        call vf_tracker_destroy(tracker)
        deallocate (plain, haloed, packed)
    end do
    call vf_context_destroy(context)
end program
