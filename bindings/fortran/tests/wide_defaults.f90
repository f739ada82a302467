!> A program whose default integers and logicals have eight bytes, unlike those of the library.
program test_wide_defaults
  use gpuemit
  implicit none (type, external)
  type(gpuemit_context) :: context
  type(gpuemit_buffer) :: values, kept
  integer :: a(4), b(4), stat, n
  character(200) :: message

  call check(storage_size(stat) == 64 .and. storage_size(.true.) == 64, "the defaults are wide")
  a = [1, 300, 2, 4000]
  stat = -1
  call context%create(stat=stat)
  call check(stat == GPUEMIT_OK, "success")
  call context%set_check_bounds(.true.)
  call context%set_host_work(0)
  call values%create_from(context, a)
  call kept%create_like(context, a, 0)
  call gpuemit_compact(values, values > 100, kept, grow=.true., unordered=.false.)
  call check(kept%length() == 2, "flags")
  call kept%read(b, stat=stat, errmsg=message)
  call check(stat == GPUEMIT_INVALID_ARGUMENT, "a failure")
  call gpuemit_pack_into(a, a > 100, b(:1), n, stat=stat)
  call check(stat == GPUEMIT_OVERFLOW .and. n == 2, "a stand-in")
  n = gpuemit_count(a > 1, stat=stat)
  call check(n == 3 .and. stat == GPUEMIT_OK, "a count with stat")
  call check(gpuemit_count(a > 1, kind=kind(n)) + gpuemit_count(a > 1, 1, kind(n)) == 6, "kinds")
  call context%destroy()

contains

  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what

    if (.not. holds) error stop "failed: " // what
  end subroutine check
end program test_wide_defaults
