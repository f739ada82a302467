!> Moves of whole arrays. An `item` is a scalar of the output's type and kind, or an array of as
!! many as its width; for bits it is one byte, such as a logical(c_bool).
module gpuemit_moves
  use, intrinsic :: iso_fortran_env, only: int64
  use gpuemit_buffers
  use gpuemit_c
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_fill, gpuemit_copy, gpuemit_shift, gpuemit_rotate, gpuemit_gather
  public :: gpuemit_scatter, gpuemit_clear

  !> Each takes one buffer, or an array of them as columns.
  interface gpuemit_gather
    module procedure gpuemit_gather, gather_columns
  end interface gpuemit_gather

  interface gpuemit_scatter
    module procedure gpuemit_scatter, scatter_columns
  end interface gpuemit_scatter

contains

  !> Replaces the output with `length` copies of an item.
  subroutine gpuemit_fill(item, length, output, stat, errmsg)
    type(*), intent(in), contiguous, target :: item(..)
    class(*), intent(in) :: length
    type(gpuemit_buffer), intent(in) :: output
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_info) :: one

    one = info_of(item)
    if (unlike(output, one, stat, errmsg)) return
    call report(c_gpuemit_fill(one%address, bytes_of(one), whole(length), output%handle), stat, &
        errmsg)
  end subroutine gpuemit_fill

  !> output = input, with any overlap.
  subroutine gpuemit_copy(input, output, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_copy(input%handle, output%handle), stat, errmsg)
  end subroutine gpuemit_copy

  !> output = EOSHIFT(input, shift, boundary), where the default boundary is zero bytes.
  subroutine gpuemit_shift(input, shift, output, boundary, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    class(*), intent(in) :: shift
    type(*), intent(in), contiguous, target, optional :: boundary(..)
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(array_info) :: edge

    if (present(boundary)) then
      edge = info_of(boundary)
      if (unlike(output, edge, stat, errmsg)) return
    end if
    call report(c_gpuemit_shift(input%handle, whole(shift), edge%address, bytes_of(edge), &
        output%handle), stat, errmsg)
  end subroutine gpuemit_shift

  !> output = CSHIFT(input, shift).
  subroutine gpuemit_rotate(input, shift, output, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, output
    class(*), intent(in) :: shift
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_rotate(input%handle, whole(shift), output%handle), stat, errmsg)
  end subroutine gpuemit_rotate

  !> output = input(indices), where the first item's index is `base` (1).
  subroutine gpuemit_gather(input, indices, output, base, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, indices, output
    class(*), intent(in), optional :: base
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_gather(input%handle, indices%handle, base_of(base), output%handle), &
        stat, errmsg)
  end subroutine gpuemit_gather

  !> output(indices) = input, where the first place's index is `base` (1).
  subroutine gpuemit_scatter(input, indices, output, base, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, indices, output
    class(*), intent(in), optional :: base
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_scatter(input%handle, indices%handle, base_of(base), output%handle), &
        stat, errmsg)
  end subroutine gpuemit_scatter

  !> With `from_end`, an index below `base` counts from the end.
  subroutine gather_columns(inputs, indices, outputs, count, base, append, from_end, grow, stat, &
      errmsg)
    type(gpuemit_buffer), intent(in) :: inputs(:), indices, outputs(:)
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(in), optional :: append, from_end, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (unpaired(size(inputs), size(outputs), stat, errmsg)) return
    call report(c_gpuemit_gather_columns(size(inputs), [inputs%handle], indices%handle, &
        base_of(base), [outputs%handle], &
        output_flags(append, grow=grow) + flag(from_end, GPUEMIT_FROM_END), count), stat, errmsg)
  end subroutine gather_columns

  !> Where an index repeats, the last row wins, unless `unordered` is true.
  subroutine scatter_columns(inputs, indices, outputs, base, drop_outside, from_end, unordered, &
      stat, errmsg)
    type(gpuemit_buffer), intent(in) :: inputs(:), indices, outputs(:)
    class(*), intent(in), optional :: base
    class(*), intent(in), optional :: drop_outside, from_end, unordered
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (unpaired(size(inputs), size(outputs), stat, errmsg)) return
    call report(c_gpuemit_scatter_columns(size(inputs), [inputs%handle], indices%handle, &
        base_of(base), [outputs%handle], output_flags(unordered=unordered) + &
        flag(drop_outside, GPUEMIT_DROP_OUTSIDE) + flag(from_end, GPUEMIT_FROM_END)), stat, errmsg)
  end subroutine scatter_columns

  !> Sets the length of each buffer to 0.
  subroutine gpuemit_clear(buffers, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: buffers(:)
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_clear_columns(size(buffers), [buffers%handle]), stat, errmsg)
  end subroutine gpuemit_clear
end module gpuemit_moves
