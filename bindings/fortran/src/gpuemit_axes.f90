!> Calls along one dimension of a buffer, whose items are seen as a Fortran array of a `shape`. The
!! extents after `dim` (1) follow from the buffer's length, and are not read.
module gpuemit_axes
  use, intrinsic :: iso_fortran_env, only: int64
  use gpuemit_buffers
  use gpuemit_c
  use gpuemit_conditions
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_shift_axis, gpuemit_rotate_axis, gpuemit_count_axis

contains

  !> output = EOSHIFT(input, shift, boundary, dim), where the default boundary is zero bytes.
  subroutine gpuemit_shift_axis(input, shape, shift, output, boundary, dim, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    class(*), intent(in) :: shape(:), shift
    type(*), intent(in), contiguous, target, optional :: boundary(..)
    class(*), intent(in), optional :: dim
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_info) :: edge
    integer(int64) :: inner, extent

    if (.not. axis_of(shape, dim, inner, extent, stat, errmsg)) return
    if (present(boundary)) then
      edge = info_of(boundary)
      if (unlike(output, edge, stat, errmsg)) return
    end if
    call report(c_gpuemit_shift_axis(input%handle, inner, extent, whole(shift), edge%address, &
        bytes_of(edge), output%handle), stat, errmsg)
  end subroutine gpuemit_shift_axis

  !> output = CSHIFT(input, shift, dim).
  subroutine gpuemit_rotate_axis(input, shape, shift, output, dim, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    class(*), intent(in) :: shape(:), shift
    class(*), intent(in), optional :: dim
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: inner, extent

    if (.not. axis_of(shape, dim, inner, extent, stat, errmsg)) return
    call report(c_gpuemit_rotate_axis(input%handle, inner, extent, whole(shift), output%handle), &
        stat, errmsg)
  end subroutine gpuemit_rotate_axis

  !> counts = COUNT(keep, dim).
  subroutine gpuemit_count_axis(keep, shape, counts, dim, stat, errmsg)
    type(gpuemit_condition), intent(in) :: keep
    class(*), intent(in) :: shape(:)
    type(gpuemit_buffer), intent(in) :: counts
    class(*), intent(in), optional :: dim
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held
    integer(int64) :: inner, extent

    if (.not. axis_of(shape, dim, inner, extent, stat, errmsg)) return
    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_count_axis(held%handle, inner, extent, counts%handle), stat, &
        errmsg)
  end subroutine gpuemit_count_axis

  !> Sees an array of a shape as the library does, with `dim` (1) as its middle axis. It refuses a
  !! `dim` that the shape lacks, and returns whether it took it.
  logical function axis_of(shape, dim, inner, extent, stat, errmsg)
    class(*), intent(in) :: shape(:)
    class(*), intent(in), optional :: dim
    integer(int64), intent(out) :: inner, extent
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    integer(int64) :: along, i

    along = whole(dim, 1_int64)
    axis_of = .not. refused(along < 1 .or. along > size(shape), &
        "dim: is not a dimension of the shape", stat, errmsg)
    if (.not. axis_of) return
    inner = product([(whole(shape(i)), i = 1, along - 1)])
    extent = whole(shape(along))
  end function axis_of
end module gpuemit_axes
