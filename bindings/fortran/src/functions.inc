!> The stand-ins as functions, for one intrinsic type. A failure ends the program.
module TYPED
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, real32, real64
  use gpuemit_contexts
  use gpuemit_stand_ins
  use gpuemit_support, only: prefer_huge_pages
  implicit none (type, external)
  private
  public :: gpuemit_pack, gpuemit_unpack, gpuemit_eoshift, gpuemit_cshift

  interface gpuemit_pack
    module procedure packed
  end interface gpuemit_pack

  interface gpuemit_unpack
    module procedure unpacked_over_array, unpacked_over_scalar
  end interface gpuemit_unpack

  interface gpuemit_eoshift
    module procedure shifted
  end interface gpuemit_eoshift

  interface gpuemit_cshift
    module procedure rotated
  end interface gpuemit_cshift

contains

  function packed(array, mask, vector, context)
    ITEM, intent(in), contiguous :: array(:)
    type(*), intent(in), contiguous :: mask(:)
    ITEM, intent(in), optional :: vector(:)
    type(gpuemit_context), intent(in), optional :: context
    LIKE(array), allocatable :: packed(:)

    if (present(vector)) then
      packed = vector
    else
      allocate (packed(gpuemit_count(mask, context)))
      call prefer_huge_pages(packed)
    end if
    call gpuemit_pack_into(array, mask, packed, context=context)
  end function packed

  function unpacked_over_array(vector, mask, field, context) result(unpacked)
    ITEM, intent(in), contiguous :: vector(:)
    type(*), intent(in), contiguous :: mask(:)
    ITEM, intent(in) :: field(:)
    type(gpuemit_context), intent(in), optional :: context
    LIKE(vector), allocatable :: unpacked(:)

    unpacked = field
    call gpuemit_unpack_into(vector, mask, unpacked, context)
  end function unpacked_over_array

  function unpacked_over_scalar(vector, mask, field, context) result(unpacked)
    ITEM, intent(in), contiguous :: vector(:)
    type(*), intent(in), contiguous :: mask(:)
    ITEM, intent(in) :: field
    type(gpuemit_context), intent(in), optional :: context
    LIKE(vector), allocatable :: unpacked(:)

    allocate (unpacked(size(mask, kind=int64)))
    call prefer_huge_pages(unpacked)
    unpacked(:) = field
    call gpuemit_unpack_into(vector, mask, unpacked, context)
  end function unpacked_over_scalar

  function shifted(array, shift, boundary, context)
    ITEM, intent(in), contiguous :: array(:)
    class(*), intent(in) :: shift
    ITEM, intent(in), optional :: boundary
    type(gpuemit_context), intent(in), optional :: context
    LIKE(array), allocatable :: shifted(:)

    allocate (shifted(size(array, kind=int64)))
    call prefer_huge_pages(shifted)
    if (present(boundary)) then
      call gpuemit_eoshift_into(array, shift, shifted, boundary, context)
    else
      call gpuemit_eoshift_into(array, shift, shifted, context=context)
    end if
  end function shifted

  function rotated(array, shift, context)
    ITEM, intent(in), contiguous :: array(:)
    class(*), intent(in) :: shift
    type(gpuemit_context), intent(in), optional :: context
    LIKE(array), allocatable :: rotated(:)

    allocate (rotated(size(array, kind=int64)))
    call prefer_huge_pages(rotated)
    call gpuemit_cshift_into(array, shift, rotated, context)
  end function rotated
end module TYPED

