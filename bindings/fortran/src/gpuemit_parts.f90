!> Rows that offsets divide into groups: group k is from offsets(k) to offsets(k + 1) - 1. Keys,
!! offsets and indices count from `base` (1). Flags and `count` are as for compaction.
module gpuemit_parts
  use, intrinsic :: iso_fortran_env, only: int64
  use gpuemit_buffers
  use gpuemit_c
  use gpuemit_conditions
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_split, gpuemit_compact_segments, gpuemit_compact_ranges

contains

  !> Groups rows by their keys, and keeps their order within a part. `offsets` gets the parts'
  !! offsets, and `order` each output row's index in the input. There may be no columns.
  subroutine gpuemit_split(inputs, keys, parts, outputs, offsets, order, count, base, &
      drop_outside, unordered, grow, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: inputs(:), keys, outputs(:)
    class(*), intent(in) :: parts
    type(gpuemit_buffer), intent(in), optional :: offsets, order
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(in), optional :: drop_outside, unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    if (unpaired(size(inputs), size(outputs), stat, errmsg)) return
    call report(c_gpuemit_split(size(inputs), [inputs%handle], keys%handle, base_of(base), &
        whole(parts), [outputs%handle], handle_of(offsets), handle_of(order), &
        output_flags(unordered=unordered, grow=grow) + flag(drop_outside, GPUEMIT_DROP_OUTSIDE), &
        count), stat, errmsg)
  end subroutine gpuemit_split

  !> Compacts rows that lie in segments, and gives the segments' new offsets. Columns and offsets
  !! may be their own outputs.
  subroutine gpuemit_compact_segments(inputs, keep, offsets, outputs, new_offsets, count, base, &
      grow, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: inputs(:), offsets, outputs(:), new_offsets
    type(gpuemit_condition), intent(in) :: keep
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(in), optional :: grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (unpaired(size(inputs), size(outputs), stat, errmsg)) return
    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_compact_segments(size(inputs), [inputs%handle], held%handle, &
        offsets%handle, base_of(base), [outputs%handle], new_offsets%handle, &
        output_flags(grow=grow), count), stat, errmsg)
  end subroutine gpuemit_compact_segments

  !> Keeps whole strings or lists, under a condition with one item for each.
  subroutine gpuemit_compact_ranges(input, offsets, keep, output, new_offsets, count, base, &
      append, grow, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: input, offsets, output
    type(gpuemit_condition), intent(in) :: keep
    type(gpuemit_buffer), intent(in), optional :: new_offsets
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(in), optional :: append, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(held_condition) :: held

    if (.not. hold(keep, held, stat, errmsg)) return
    call release(held, c_gpuemit_compact_ranges(input%handle, offsets%handle, base_of(base), &
        held%handle, output%handle, handle_of(new_offsets), output_flags(append, grow=grow), &
        count), stat, errmsg)
  end subroutine gpuemit_compact_ranges
end module gpuemit_parts
