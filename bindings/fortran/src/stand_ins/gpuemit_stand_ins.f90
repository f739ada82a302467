!> Stand-ins for intrinsics, on plain arrays of any type and rank, with LOGICAL masks of any kind.
!! They run on the CPU unless given a `context`. Results go into the caller's own array.
module gpuemit_stand_ins
  use, intrinsic :: iso_c_binding, only: c_bool, c_char, c_int, c_int64_t, c_null_char, c_ptr
  use, intrinsic :: iso_fortran_env, only: int64
  use gpuemit_c, only: GPUEMIT_INVALID_ARGUMENT, GPUEMIT_OK
  use gpuemit_contexts
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_pack_into, gpuemit_unpack_into, gpuemit_merge_into, gpuemit_eoshift_into
  public :: gpuemit_cshift_into, count_kept, count_along, pack_of, unpack_over, merge_of
  public :: shift_along, typing

  !> Mirrored in call.h.
  type, bind(c) :: outcome
    integer(c_int) :: status
    character(kind=c_char) :: message(500)
  end type outcome

  !> The STORAGE_SIZE and KIND of a boundary, a field or a second source. Mirrored likewise.
  type, bind(c) :: typing
    integer(c_int64_t) :: bits
    integer(c_int) :: kind
  end type typing

  ! These are pure in effect: they write their outputs alone, and may run on any threads at once.
  interface
    pure subroutine c_count(mask, array, count, context, done) bind(c, name="gpuemit_fortran_count")
      import
      type(*), intent(in) :: mask(..)
      type(*), intent(in), optional :: array(..)
      integer(c_int64_t), intent(out) :: count
      type(c_ptr), intent(in), optional :: context
      type(outcome), intent(out) :: done
    end subroutine c_count

    pure subroutine c_count_along(mask, dim, counts, context, done) &
        bind(c, name="gpuemit_fortran_count_along")
      import
      type(*), intent(in) :: mask(..)
      integer(c_int64_t), value :: dim
      type(*), intent(inout) :: counts(..)
      type(c_ptr), intent(in), optional :: context
      type(outcome), intent(out) :: done
    end subroutine c_count_along

    pure subroutine c_pack(array, mask, packed, count, context, done) &
        bind(c, name="gpuemit_fortran_pack")
      import
      type(*), intent(in) :: array(..), mask(..)
      type(*), intent(inout) :: packed(..)
      integer(c_int64_t), intent(out) :: count
      type(c_ptr), intent(in), optional :: context
      type(outcome), intent(out) :: done
    end subroutine c_pack

    pure subroutine c_unpack(vector, mask, field, known, unpacked, context, done) &
        bind(c, name="gpuemit_fortran_unpack")
      import
      type(*), intent(in) :: vector(..), mask(..)
      type(*), intent(in), optional :: field(..)
      type(typing), intent(in), optional :: known
      type(*), intent(inout) :: unpacked(..)
      type(c_ptr), intent(in), optional :: context
      type(outcome), intent(out) :: done
    end subroutine c_unpack

    pure subroutine c_merge(tsource, fsource, known, mask, merged, context, done) &
        bind(c, name="gpuemit_fortran_merge")
      import
      type(*), intent(in) :: tsource(..), fsource(..), mask(..)
      type(typing), intent(in), optional :: known
      type(*), intent(inout) :: merged(..)
      type(c_ptr), intent(in), optional :: context
      type(outcome), intent(out) :: done
    end subroutine c_merge

    pure subroutine c_shift(array, shift, circular, boundary, known, dim, shifted, context, done) &
        bind(c, name="gpuemit_fortran_shift")
      import
      type(*), intent(in) :: array(..), shift(..)
      logical(c_bool), value :: circular
      type(*), intent(in), optional :: boundary(..)
      type(typing), intent(in), optional :: known
      integer(c_int64_t), value :: dim
      type(*), intent(inout) :: shifted(..)
      type(c_ptr), intent(in), optional :: context
      type(outcome), intent(out) :: done
    end subroutine c_shift
  end interface

  include "subroutines_generics.inc"

contains

  include "subroutines.inc"

  !> Refuses an output of a derived type, unless the caller says that bytes will do.
  pure subroutine admit(name, output, as_bytes, admitted, stat, errmsg)
    character(*), intent(in) :: name
    type(*), intent(in) :: output(..)
    class(*), intent(in), optional :: as_bytes
    logical, intent(out) :: admitted
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg

    admitted = is_set(as_bytes)
    if (.not. admitted) admitted = .not. is_derived(output)
    if (admitted) return
    call announce("GPUEMIT_INVALID_ARGUMENT: " // name // ": " // bytes_only, present(stat), errmsg)
    call store(int(GPUEMIT_INVALID_ARGUMENT, int64), stat)
  end subroutine admit

  !> How many elements of the mask are true; or of `array`, for which the mask may be a scalar.
  pure subroutine count_kept(mask, count, context, array, stat, errmsg)
    type(*), intent(in) :: mask(..)
    integer(int64), intent(out) :: count
    type(gpuemit_context), intent(in), optional :: context
    type(*), intent(in), optional :: array(..)
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), allocatable :: handle
    type(outcome) :: done

    if (present(context)) handle = context%handle
    call c_count(mask, array, count, handle, done)
    call conclude(done, stat, errmsg)
  end subroutine count_kept

  !> counts = COUNT(mask, dim), for contiguous counts of the right size.
  pure subroutine count_along(mask, dim, counts, context)
    type(*), intent(in) :: mask(..)
    integer(int64), intent(in) :: dim
    type(*), intent(inout) :: counts(..)
    type(gpuemit_context), intent(in), optional :: context
    type(c_ptr), allocatable :: handle
    type(outcome) :: done

    if (present(context)) handle = context%handle
    call c_count_along(mask, dim, counts, handle, done)
    call conclude(done)
  end subroutine count_along

  !> packed(:count) = PACK(array, mask). If `packed` is too small, `count` is the size it needs.
  pure subroutine pack_of(array, mask, packed, count, context, stat, errmsg)
    type(*), intent(in) :: array(..), mask(..)
    type(*), intent(inout) :: packed(:)
    class(*), intent(inout), optional :: count
    type(gpuemit_context), intent(in), optional :: context
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), allocatable :: handle
    type(outcome) :: done
    integer(int64) :: kept

    if (present(context)) handle = context%handle
    call c_pack(array, mask, packed, kept, handle, done)
    call conclude(done, stat, errmsg)
    call store(kept, count)
  end subroutine pack_of

  pure subroutine unpack_over(vector, mask, unpacked, field, known, context, stat, errmsg)
    type(*), intent(in) :: vector(..), mask(..)
    type(*), intent(inout) :: unpacked(..)
    type(*), intent(in), optional :: field(..)
    type(typing), intent(in), optional :: known
    type(gpuemit_context), intent(in), optional :: context
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), allocatable :: handle
    type(outcome) :: done

    if (present(context)) handle = context%handle
    call c_unpack(vector, mask, field, known, unpacked, handle, done)
    call conclude(done, stat, errmsg)
  end subroutine unpack_over

  pure subroutine merge_of(tsource, fsource, mask, merged, known, context, stat, errmsg)
    type(*), intent(in) :: tsource(..), fsource(..), mask(..)
    type(*), intent(inout) :: merged(..)
    type(typing), intent(in), optional :: known
    type(gpuemit_context), intent(in), optional :: context
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(c_ptr), allocatable :: handle
    type(outcome) :: done

    if (present(context)) handle = context%handle
    call c_merge(tsource, fsource, known, mask, merged, handle, done)
    call conclude(done, stat, errmsg)
  end subroutine merge_of

  pure subroutine shift_along(array, shift, circular, shifted, boundary, dim, context, stat, &
      errmsg, known)
    type(*), intent(in) :: array(..), shift(..)
    logical, intent(in) :: circular
    type(*), intent(inout) :: shifted(..)
    type(*), intent(in), optional :: boundary(..)
    class(*), intent(in), optional :: dim
    type(gpuemit_context), intent(in), optional :: context
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(typing), intent(in), optional :: known
    type(c_ptr), allocatable :: handle
    type(outcome) :: done

    if (present(context)) handle = context%handle
    call c_shift(array, shift, logical(circular, c_bool), boundary, known, whole(dim, 1_int64), &
        shifted, handle, done)
    call conclude(done, stat, errmsg)
  end subroutine shift_along

  pure subroutine conclude(done, stat, errmsg)
    type(outcome), intent(in) :: done
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    character(size(done%message)) :: text

    call store(int(done%status, int64), stat)
    if (done%status == GPUEMIT_OK) return
    text = transfer(done%message, text)
    call announce(text(:index(text, c_null_char) - 1), present(stat), errmsg)
  end subroutine conclude
end module gpuemit_stand_ins
