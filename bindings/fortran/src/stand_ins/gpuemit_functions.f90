!> The stand-ins as functions. A failure ends the program. The build makes the included files from
!! their templates, for each type and rank.
module gpuemit_functions
  use, intrinsic :: iso_fortran_env, only: int8, int16, int32, int64, integer_kinds
  use gpuemit_contexts
  use gpuemit_stand_ins
  use gpuemit_support
  implicit none (type, external)
  private
  public :: gpuemit_count, gpuemit_pack, gpuemit_unpack, gpuemit_merge, gpuemit_eoshift
  public :: gpuemit_cshift

  !> No caller has one, so an argument that follows one is given by its keyword.
  type :: keywords_follow
  end type keywords_follow

  include "functions_generics.inc"

contains

  include "functions.inc"

  pure subroutine check_kind(kind, count)
    integer, intent(in) :: kind
    integer(int64), intent(in) :: count

    if (all(integer_kinds /= kind)) error stop "gpuemit_count: kind: is not a kind of integer"
    if ((kind == int8 .and. count > huge(0_int8)) .or. &
        (kind == int16 .and. count > huge(0_int16)) .or. &
        (kind == int32 .and. count > huge(0_int32))) then
      error stop "gpuemit: a count does not fit its kind of integer"
    end if
  end subroutine check_kind

  !> Moves the extents that follow `dim` forward by one.
  pure function without(extents, dim)
    integer(int64), intent(in) :: extents(:), dim
    integer(int64) :: without(size(extents))

    without = extents
    if (dim >= 1) without(dim:size(extents) - 1) = extents(dim + 1:)
  end function without
end module gpuemit_functions
