! embed.c in Fortran. The field has a halo, and voroflip reads its interior in place.
program embed
    use voroflip
    implicit none
    integer, parameter :: n = 96, pitch = 24, steps = 8
    real :: density(0:n + 1, 0:n + 1)
    type(c_ptr) :: context, tracker
    integer :: step

    call require(vf_context_create(vf_context_config(), context)) ! a GPU if there is one
    call require(vf_tracker_create(context, vf_tracker_config( &
        dim=2, size=[n, n, 0], periodic=[.true., .true., .false.], threshold=0.5d0), tracker))

    do step = 0, steps - 1
        call simulate()
        call require(vf_tracker_step(tracker, density(1:n, 1:n)))
        call print_events()
    end do

    call vf_tracker_destroy(tracker)
    call vf_context_destroy(context)

contains

    subroutine simulate()
        integer :: x, y, slide, dx, dy
        do y = 0, n - 1
            slide = merge(2*step + 15, mod(y/pitch, 2)*pitch/2, y/pitch == 1)
            do x = 0, n - 1
                dx = mod(x + slide + pitch/2, pitch) - pitch/2
                dy = mod(y, pitch) - pitch/2
                density(x + 1, y + 1) = exp(-(dx**2 + dy**2)/64.0)
            end do
        end do
    end subroutine

    subroutine print_events()
        type(vf_table) :: events
        integer(c_int64_t), allocatable :: kinds(:)
        real(c_double), allocatable :: x(:), y(:)
        integer :: row
        call require(vf_tracker_table(tracker, VF_TABLE_EVENTS, events))
        call vf_table_values(events, "kind", kinds)
        call vf_table_values(events, "x", x)
        call vf_table_values(events, "y", y)
        do row = 1, size(kinds)
            print '("frame ", i0, ": ", a, " at (", f0.2, ", ", f0.2, ")")', &
                step, vf_event_name(int(kinds(row))), x(row), y(row)
        end do
    end subroutine

    subroutine require(status)
        integer(c_int), intent(in) :: status
        if (status /= VF_OK) error stop "voroflip: "//vf_error_message()
    end subroutine

end program
