program test_buffers
  use, intrinsic :: ieee_arithmetic, only: ieee_quiet_nan, ieee_value
  use, intrinsic :: iso_c_binding, only: c_associated, c_intptr_t, c_loc, c_null_ptr
  use, intrinsic :: iso_fortran_env, only: int8, int16, int64, real64
  use checks
  use gpuemit
  implicit none (type, external)

  call context%create()
  call sections_are_copied_but_not_registered()
  call registered_arrays_are_shared()
  call records_are_filtered_by_a_field()
  call records_are_registered_or_refused()
  call scalars_are_copied()
  call arrays_of_another_kind_are_refused()
  call bits_are_packed()
  call lengths_move_between_buffers()
  call a_length_is_shared()
  call items_may_be_wide()
  call conditions_compare_exactly_and_combine()
  call empty_sections_have_no_items(0)
  call assumed_size_arrays([1, 2, 3], [point(1, 2)])
  call absent_flags_pass_through()
  call sets_of_values()
  call half_floats()
  call a_context_describes_itself()

contains

  subroutine sections_are_copied_but_not_registered()
    integer, target :: a(6)
    type(point), target :: points(3)
    real, pointer :: xs(:)
    type(gpuemit_buffer) :: buffer

    a = [1, 2, 3, 4, 5, 6]
    call buffer%create_from(context, a(1:6:2))
    call check_holds(buffer, [1, 3, 5], "a copied section")
    call buffer%read(a(6:2:-2))
    call check(all(a == [1, 5, 3, 3, 5, 1]), "reading into a section")
    call buffer%register(context, a(1:6:2), stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "not contiguous")
    call buffer%register(context, points%x, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "not contiguous")
    xs => points%x
    call buffer%register(context, xs, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "not contiguous")
    call buffer%register_records(context, points(1:3:2), stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "not contiguous")
  end subroutine sections_are_copied_but_not_registered

  subroutine registered_arrays_are_shared()
    integer, target :: grid(2, 3)
    logical(int8), target :: keep(3)
    character(2), target :: names(3)
    type(gpuemit_buffer) :: columns, flags, labels, again
    integer(int64) :: width

    call columns%register(context, grid, width=2, pin=.true.)
    call flags%register(context, keep, read_only=.true.)
    call labels%register(context, names)
    grid = reshape([1, 2, 3, 4, 5, 6], shape(grid))
    keep = [.false., .true., .true.]
    names = ["ab", "cd", "ef"]
    call gpuemit_compact([columns, labels], flags%nonzero(), [columns, labels])
    call check(all([grid(:, :2)] == [3, 4, 5, 6]) .and. names(1) == "cd", "in place")
    call columns%describe(width=width)
    call check(width == 2, "width")
    call check(columns%capacity() == 3, "capacity")
    call again%register_address(context, columns%address(), GPUEMIT_INT32, 6, length=2)
    call check_holds(again, [3, 4], "by address")
    call again%destroy()
    call again%register(context, grid, device_only=.true., stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "GPUEMIT_DEVICE_ONLY")
    call columns%destroy()
    call flags%destroy()
    call labels%destroy()
  end subroutine registered_arrays_are_shared

  subroutine records_are_filtered_by_a_field()
    type(point), target :: points(3)
    type(gpuemit_buffer) :: records

    points = [point(-1, 7), point(2, 8), point(3, 9)]
    call records%register_records(context, points)
    call gpuemit_compact(records, records%field(0, GPUEMIT_FLOAT32) > 0, records)
    call check(all(points(:2)%id == [8, 9]), "records")
    call records%destroy()
  end subroutine records_are_filtered_by_a_field

  subroutine records_are_registered_or_refused()
    type :: cell
      integer :: id
      type(point) :: corner
    end type cell
    type :: mesh
      integer :: id
      type(point), allocatable :: nodes(:)
      type(point) :: corners(2)
    end type mesh
    type(cell), target :: cells(3)
    type(mesh), target :: grid
    type(point), pointer :: corners(:), nodes(:)
    integer, target :: numbers(2)
    type(gpuemit_buffer) :: records

    cells = cell(1, point(2, 3))
    call records%register_records(context, cells%corner, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "array: is")
    corners => cells%corner
    call records%register_records(context, corners, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "array: is")
    call records%register_records(context, numbers, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "use register")

    allocate (grid%nodes(0:4))
    call records%register_records(context, grid%nodes)
    call check_shares(records, grid%nodes)
    call records%register_records(context, grid%nodes(1:2))
    call check_shares(records, grid%nodes(1:2))
    call records%register_records(context, grid%corners)
    call check_shares(records, grid%corners)
    nodes => grid%nodes
    call records%register_records(context, nodes)
    call check_shares(records, nodes)
  end subroutine records_are_registered_or_refused

  subroutine check_shares(records, points)
    type(gpuemit_buffer), intent(inout) :: records
    type(point), intent(in), target :: points(:)

    call check(c_associated(records%address(), c_loc(points)), "the records' own memory")
    call check(records%length() == size(points), "how many records")
    call records%destroy()
  end subroutine check_shares

  subroutine scalars_are_copied()
    type(gpuemit_buffer) :: buffer
    type(point) :: record
    character(3) :: word

    call buffer%create_from(context, 7)
    call check_holds(buffer, [7], "a number")
    call buffer%create_from(context, "abc")
    call buffer%read(word)
    call check(word == "abc", "a word")
    call buffer%create_from(context, point(1, 9))
    call buffer%read(record, as_bytes=.true.)
    call check(record%id == 9, "a record")
    call buffer%read(record, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "as_bytes")
  end subroutine scalars_are_copied

  subroutine arrays_of_another_kind_are_refused()
    type(gpuemit_buffer) :: buffer
    real :: reals(1)

    buffer = ints([1, 2])
    call buffer%read(reals, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "type or kind")
    call gpuemit_fill(1.0, 1, buffer, stat, message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "type or kind")
    call buffer%write([1], length=2, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "past the end")
    message = "unchanged"
    call buffer%write([9], first=2, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_OK, "unchanged")
    call check_holds(buffer, [1, 9], "a write at a position")
  end subroutine arrays_of_another_kind_are_refused

  subroutine bits_are_packed()
    type(gpuemit_buffer) :: bits, window, found

    call bits%create(context, GPUEMIT_BIT, 10)
    call bits%write([int(z"3B4")], length=10)
    window = bits%slice(3, 7)
    found = room(7)
    call gpuemit_indices(window%nonzero(), found)
    call check_holds(found, [1, 3, 4, 6, 7], "bits")
  end subroutine bits_are_packed

  subroutine lengths_move_between_buffers()
    type(gpuemit_buffer) :: buffer, window, length

    buffer = ints([1, 2, 3, 4])
    window = buffer%slice(2, 2)
    length = room(1)
    call window%store_length(length)
    call buffer%load_length(length)
    call check_holds(buffer, [1, 2], "a loaded length")
    call buffer%set_length(3_int8)
    call check_holds(buffer, [1, 2, 3], "a set length")
    call gpuemit_indices(mask([1, 0, 1, 1]), window)
    call window%store_required(length)
    call check_holds(window, [1, 3], "an output that is cut short")
    call check_holds(length, [3], "the length that it needed")
  end subroutine lengths_move_between_buffers

  subroutine a_length_is_shared()
    type(gpuemit_buffer) :: buffer, outputs(2), number
    integer(int64), pointer :: length
    integer(int64) :: seen

    buffer = ints([1, 2, 3])
    outputs = [room(3), room(4)]
    call buffer%share_length(outputs, length)
    call check_holds(outputs(2), [0, 0, 0], "a shared length")
    call number%register_address(context, c_loc(length), GPUEMIT_INT64, 1)
    call number%read(seen)
    call check(seen == 3, "the length that a kernel reads")
    call number%destroy()
  end subroutine a_length_is_shared

  subroutine items_may_be_wide()
    integer, parameter :: width = 300001
    integer, allocatable :: images(:, :), kept(:, :)
    type(gpuemit_buffer) :: buffer
    integer :: k

    allocate (images(width, 3), kept(width, 2))
    do k = 1, 3
      images(:, k) = k
    end do
    call buffer%create(context, GPUEMIT_INT32, 3, width)
    call buffer%write(images)
    call gpuemit_compact(buffer, mask([0, 1, 1]), buffer)
    call buffer%read(kept)
    call check(all(kept == images(:, 2:)), "wide items")
  end subroutine items_may_be_wide

  subroutine conditions_compare_exactly_and_combine()
    type(gpuemit_buffer) :: x, text, large
    type(gpuemit_condition) :: keep, unset

    call x%create_from(context, [0.1, 0.1, ieee_value(0.0, ieee_quiet_nan), 2.0])
    call check_keeps(x > 0.1_real64, 3, "0.1 in two kinds")
    call check_keeps(x <= 0.1, 2, "at most")
    call check_keeps(x == x, 3, "columns")
    call check_keeps(x%finite() .and. x%changes() .and. x < 1, 1, "and")
    call check_keeps(.not. x%finite() .or. x >= 2, 2, "or")
    call text%create_from(context, ["a", " ", "c"])
    call check_keeps(text%among(repeat("a ", 200)), 2, "among")
    call large%create(context, GPUEMIT_UINT64, 2)
    call large%write([-1_int64, 1_int64])
    call check_keeps(large%compare_unsigned(GPUEMIT_GT, -2_int64), 1, "unsigned")

    keep = x > 1
    call keep%prepare()
    call check_keeps(keep, 1, "prepared")
    call keep%destroy()
    call x%destroy()
    call gpuemit_indices(text%nonzero() .and. keep, room(4), stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_HANDLE, "column")
    call gpuemit_indices(unset, room(1), stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "no value")
  end subroutine conditions_compare_exactly_and_combine

  subroutine empty_sections_have_no_items(n)
    integer, intent(in) :: n
    integer, target :: w(4, 4)
    type(gpuemit_buffer) :: buffer

    w = 1
    call buffer%register(context, w(3:n, 3:n))
    call check(buffer%length() == 0, "the length of an empty section")
    call gpuemit_fill(9, buffer%capacity(), buffer)
    call check(all(w == 1), "the elements around it")
    call buffer%destroy()
    call buffer%create_from(context, w(3:n, 3:n))
    call check(buffer%capacity() == 0, "a copy of it")
  end subroutine empty_sections_have_no_items

  !> refusals.sh has the calls that must not compile.
  subroutine assumed_size_arrays(a, points)
    integer, intent(in) :: a(*)
    type(point), intent(in), target :: points(*)
    type(gpuemit_buffer) :: buffer

    buffer = room(3)
    call buffer%write(a(:3))
    call check_holds(buffer, [1, 2, 3], "a section of an assumed-size array")
    call buffer%register_records(context, points, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "assumed-size")
  end subroutine assumed_size_arrays

  subroutine absent_flags_pass_through(append, status)
    logical, intent(in), optional :: append
    integer, intent(out), optional :: status
    type(gpuemit_buffer) :: buffer

    buffer = ints([7, 8])
    call gpuemit_indices(mask([0, 1]), buffer, append=append, stat=status)
    call check_holds(buffer, [2], "an absent flag")
  end subroutine absent_flags_pass_through

  subroutine sets_of_values()
    type(gpuemit_buffer) :: ids, x
    type(gpuemit_condition) :: keep
    integer :: wanted(3)

    ids = ints([4, 7, 9, 7, 1])
    call x%create_from(context, [0.25, 0.5, 2.0, 300.0, -0.0])
    call check_keeps(x > 100.0, 1, "reals")
    wanted = [1, 7, 8]
    keep = ids%among(wanted)
    wanted = 0
    call check_keeps(keep, 3, "values are copied")
    call check_keeps(.not. x%among([0.0, 0.5]) .and. keep .or. ids%among([9]), 2, "three sets")
    call check_keeps(ids%among(wanted(:0)), 0, "an empty set")
    call gpuemit_indices(ids%among([7.0]), room(5), stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "among: the values differ in type or kind")
  end subroutine sets_of_values

  subroutine half_floats()
    ! 1, -2 and infinity as FLOAT16; 2**-7, -2 and 2**121 as BFLOAT16.
    integer(int16), target :: bits(3)
    type(gpuemit_buffer) :: halves, brains

    bits = [15360_int16, -16384_int16, 31744_int16]
    call halves%create(context, GPUEMIT_FLOAT16, 3)
    call halves%write(bits)
    call brains%register(context, bits, type=GPUEMIT_BFLOAT16)
    call check_keeps(halves%finite() .and. halves > 0.5, 1, "FLOAT16")
    call check_keeps(brains%finite() .and. brains < 0.5, 2, "BFLOAT16")
    call check_keeps(halves%among(bits(:2)), 2, "a set of halves")
    call halves%write([1.0], stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "type or kind")
    call brains%destroy()
  end subroutine half_floats

  subroutine check_keeps(keep, expected, what)
    type(gpuemit_condition), intent(in) :: keep
    integer, intent(in) :: expected
    character(*), intent(in) :: what

    call check(keep%count() == expected, what)
  end subroutine check_keeps

  subroutine a_context_describes_itself()
    type(gpuemit_buffer) :: survivor
    type(gpuemit_context) :: other
    integer(int64) :: cached

    call check(gpuemit_version() >= 10000, "version")
    call check(c_associated(context%stream()) .eqv. context%device() /= "cpu", "stream")
    if (context%device() /= "cpu") call check(gpuemit_cuda_device_count() > 0, "devices")
    call context%set_stream(c_null_ptr)
    call context%set_stream(0_c_intptr_t)
    call check(.not. c_associated(context%stream()), "the legacy stream")
    call context%set_threads(-1, stat, message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "value")
    call context%set_chunk_bytes(-7, stat, message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "-7")
    call other%create("abacus", stat, message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "device")
    call context%set_cached_bytes(0)
    survivor = room(2**20)
    call survivor%destroy()
    call context%synchronize()
    call context%memory(cached=cached)
    call check(cached == 0, "an empty cache")
    survivor = room(1)
    call gpuemit_copy(ints([1, 2]), survivor)
    call context%destroy(stat, message)
    call check_failed(GPUEMIT_OVERFLOW, "gpuemit_copy")
    call survivor%destroy(stat, message)
    call check_failed(GPUEMIT_INVALID_HANDLE, "buffer")
  end subroutine a_context_describes_itself
end program test_buffers
