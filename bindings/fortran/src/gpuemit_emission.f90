!> Any number of outputs for each item. Counts are integers of any kind, and `count` is their sum.
!! Indices and offsets count from `base`, which is 1 unless given.
module gpuemit_emission
  use, intrinsic :: iso_c_binding, only: c_int
  use, intrinsic :: iso_fortran_env, only: int64
  use gpuemit_buffers
  use gpuemit_c
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_offsets, gpuemit_repeat, gpuemit_expand, gpuemit_pack_slots
  public :: gpuemit_gather_ranges

contains

  !> Turns n counts into n + 1 offsets: `base`, then `base` plus each running sum.
  subroutine gpuemit_offsets(counts, offsets, count, base, stat, errmsg)
    type(gpuemit_buffer), intent(in) :: counts, offsets
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_offsets(counts%handle, base_of(base), offsets%handle, count), stat, &
        errmsg)
  end subroutine gpuemit_offsets

  !> Writes each item as many times as its count says.
  subroutine gpuemit_repeat(input, counts, output, count, append, unordered, stat, errmsg, grow)
    type(gpuemit_buffer), intent(in) :: input, counts, output
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: append, unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_repeat(input%handle, counts%handle, output%handle, output_flags(append, &
        unordered, grow=grow), count), stat, errmsg)
  end subroutine gpuemit_repeat

  !> Gives each output's item, its rank among that item's outputs, or both.
  subroutine gpuemit_expand(counts, owners, ranks, count, base, append, unordered, stat, errmsg, &
      grow)
    type(gpuemit_buffer), intent(in) :: counts
    type(gpuemit_buffer), intent(in), optional :: owners, ranks
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(in), optional :: append, unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_expand(counts%handle, base_of(base), handle_of(owners), &
        handle_of(ranks), output_flags(append, unordered, grow=grow), count), stat, errmsg)
  end subroutine gpuemit_expand

  !> Packs the first counts(i) slots of each item i. The layout is GPUEMIT_ITEM_MAJOR for
  !! slots(k, i), and GPUEMIT_SLOT_MAJOR for slots(i, k).
  subroutine gpuemit_pack_slots(slots, counts, slots_per_item, layout, output, count, append, &
      unordered, stat, errmsg, grow)
    type(gpuemit_buffer), intent(in) :: slots, counts, output
    class(*), intent(in) :: slots_per_item
    integer(c_int), intent(in) :: layout
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: append, unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_pack_slots(slots%handle, counts%handle, whole(slots_per_item), layout, &
        output%handle, output_flags(append, unordered, grow=grow), count), stat, errmsg)
  end subroutine gpuemit_pack_slots

  !> Joins the ranges input(starts(i) : ends(i) - 1). Without `ends`, `starts` has n + 1 offsets for
  !! n ranges. `offsets` gets the n + 1 offsets of the ranges in the output.
  subroutine gpuemit_gather_ranges(input, starts, output, ends, offsets, count, base, append, &
      unordered, stat, errmsg, grow)
    type(gpuemit_buffer), intent(in) :: input, starts, output
    type(gpuemit_buffer), intent(in), optional :: ends, offsets
    integer(int64), intent(out), optional :: count
    class(*), intent(in), optional :: base
    class(*), intent(in), optional :: append, unordered, grow
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    call report(c_gpuemit_gather_ranges(input%handle, starts%handle, handle_of(ends), &
        base_of(base), output%handle, handle_of(offsets), output_flags(append, unordered, &
        grow=grow), count), &
        stat, errmsg)
  end subroutine gpuemit_gather_ranges
end module gpuemit_emission
