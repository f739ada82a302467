  ! The procedures of gpuemit_exchange on ordinary arrays, of any types and ranks. An array's last
  ! subscript numbers its rows, so `x(3, capacity)` has rows of three.

  !> Moves row i of the arrays to `ranks(i)`, for each i up to `count`, which becomes the new number
  !! of rows. If some rank's arrays are too small, `required` gets the rows that this rank needs.
  subroutine migrate_arrays(self, ranks, count, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, &
      a13, a14, a15, a16, unordered, required, as_bytes, stat, errmsg)
    class(gpuemit_exchange), intent(in) :: self
    type(*), intent(in), contiguous, target :: ranks(..)
    class(*), intent(inout) :: count
    type(*), intent(inout), contiguous, target :: a1(..)
    type(*), intent(inout), contiguous, target, optional, dimension(..) :: a2, a3, a4, a5, a6, a7, &
        a8, a9, a10, a11, a12, a13, a14, a15, a16
    class(*), intent(in), optional :: unordered, as_bytes
    integer(int64), intent(out), optional :: required
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(borrowed) :: list, columns
    integer(int64) :: rows
    integer(c_int) :: status

    rows = whole(count)
    columns%takes_derived = is_set(as_bytes)
    call lend(self, list, ranks, "ranks", rows)
    call lend(self, columns, a1, "a1", rows)
    if (present(a2)) call lend(self, columns, a2, "a2", rows)
    if (present(a3)) call lend(self, columns, a3, "a3", rows)
    if (present(a4)) call lend(self, columns, a4, "a4", rows)
    if (present(a5)) call lend(self, columns, a5, "a5", rows)
    if (present(a6)) call lend(self, columns, a6, "a6", rows)
    if (present(a7)) call lend(self, columns, a7, "a7", rows)
    if (present(a8)) call lend(self, columns, a8, "a8", rows)
    if (present(a9)) call lend(self, columns, a9, "a9", rows)
    if (present(a10)) call lend(self, columns, a10, "a10", rows)
    if (present(a11)) call lend(self, columns, a11, "a11", rows)
    if (present(a12)) call lend(self, columns, a12, "a12", rows)
    if (present(a13)) call lend(self, columns, a13, "a13", rows)
    if (present(a14)) call lend(self, columns, a14, "a14", rows)
    if (present(a15)) call lend(self, columns, a15, "a15", rows)
    if (present(a16)) call lend(self, columns, a16, "a16", rows)
    status = c_migrate(self%handle, columns%count, [columns%buffers%handle], &
        list%buffers(1)%handle, flag(unordered, GPUEMIT_UNORDERED), rows)
    call give_back(list)
    call give_back(columns)
    if (present(required)) required = rows
    if (status == GPUEMIT_OK) call store(rows, count)
    call report(status, stat, errmsg)
  end subroutine migrate_arrays

  !> Plans to copy row `rows(j)` to `ranks(j)`. `count` rows will arrive here.
  subroutine plan_arrays(self, rows, ranks, count, stat, errmsg)
    class(gpuemit_exchange), intent(in) :: self
    type(*), intent(in), contiguous, target :: rows(:), ranks(:)
    class(*), intent(inout) :: count
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(borrowed) :: lists
    integer(int64) :: arrivals
    integer(c_int) :: status

    call lend(self, lists, rows, "rows")
    call lend(self, lists, ranks, "ranks")
    status = c_plan(self%handle, lists%buffers(1)%handle, 1_int64, lists%buffers(2)%handle, &
        arrivals)
    call give_back(lists)
    if (status == GPUEMIT_OK) call store(arrivals, count)
    call report(status, stat, errmsg)
  end subroutine plan_arrays

  !> Copies rows by the plan from among each array's first `count`, and puts arrivals after those.
  subroutine send_arrays(self, count, a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, &
      a15, a16, as_bytes, stat, errmsg)
    class(gpuemit_exchange), intent(in) :: self
    class(*), intent(in) :: count
    type(*), intent(inout), contiguous, target :: a1(..)
    type(*), intent(inout), contiguous, target, optional, dimension(..) :: a2, a3, a4, a5, a6, a7, &
        a8, a9, a10, a11, a12, a13, a14, a15, a16
    class(*), intent(in), optional :: as_bytes
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(borrowed) :: columns
    integer(int64) :: rows

    rows = whole(count)
    columns%takes_derived = is_set(as_bytes)
    call lend(self, columns, a1, "a1", rows)
    if (present(a2)) call lend(self, columns, a2, "a2", rows)
    if (present(a3)) call lend(self, columns, a3, "a3", rows)
    if (present(a4)) call lend(self, columns, a4, "a4", rows)
    if (present(a5)) call lend(self, columns, a5, "a5", rows)
    if (present(a6)) call lend(self, columns, a6, "a6", rows)
    if (present(a7)) call lend(self, columns, a7, "a7", rows)
    if (present(a8)) call lend(self, columns, a8, "a8", rows)
    if (present(a9)) call lend(self, columns, a9, "a9", rows)
    if (present(a10)) call lend(self, columns, a10, "a10", rows)
    if (present(a11)) call lend(self, columns, a11, "a11", rows)
    if (present(a12)) call lend(self, columns, a12, "a12", rows)
    if (present(a13)) call lend(self, columns, a13, "a13", rows)
    if (present(a14)) call lend(self, columns, a14, "a14", rows)
    if (present(a15)) call lend(self, columns, a15, "a15", rows)
    if (present(a16)) call lend(self, columns, a16, "a16", rows)
    associate (buffers => columns%buffers(:columns%count))
      call self%send(buffers, buffers, append=.true., stat=stat, errmsg=errmsg)
    end associate
    call give_back(columns)
  end subroutine send_arrays

  !> Each input has a row for each one received. Row j of its output answers the plan's entry j.
  subroutine reply_arrays(self, in1, out1, in2, out2, in3, out3, in4, out4, in5, out5, in6, out6, &
      in7, out7, in8, out8, as_bytes, stat, errmsg)
    class(gpuemit_exchange), intent(in) :: self
    type(*), intent(in), contiguous, target :: in1(..)
    type(*), intent(inout), contiguous, target :: out1(..)
    type(*), intent(in), contiguous, target, optional, dimension(..) :: in2, in3, in4, in5, in6, &
        in7, in8
    type(*), intent(inout), contiguous, target, optional, dimension(..) :: out2, out3, out4, out5, &
        out6, out7, out8
    class(*), intent(in), optional :: as_bytes
    class(*), intent(inout), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(borrowed) :: inputs, outputs

    inputs%takes_derived = is_set(as_bytes)
    outputs%takes_derived = is_set(as_bytes)
    call lend(self, inputs, in1, "in1")
    call lend(self, outputs, out1, "out1")
    if (present(in2)) call lend(self, inputs, in2, "in2")
    if (present(out2)) call lend(self, outputs, out2, "out2")
    if (present(in3)) call lend(self, inputs, in3, "in3")
    if (present(out3)) call lend(self, outputs, out3, "out3")
    if (present(in4)) call lend(self, inputs, in4, "in4")
    if (present(out4)) call lend(self, outputs, out4, "out4")
    if (present(in5)) call lend(self, inputs, in5, "in5")
    if (present(out5)) call lend(self, outputs, out5, "out5")
    if (present(in6)) call lend(self, inputs, in6, "in6")
    if (present(out6)) call lend(self, outputs, out6, "out6")
    if (present(in7)) call lend(self, inputs, in7, "in7")
    if (present(out7)) call lend(self, outputs, out7, "out7")
    if (present(in8)) call lend(self, inputs, in8, "in8")
    if (present(out8)) call lend(self, outputs, out8, "out8")
    call self%reply(inputs%buffers(:inputs%count), outputs%buffers(:outputs%count), stat=stat, &
        errmsg=errmsg)
    call give_back(inputs)
    call give_back(outputs)
  end subroutine reply_arrays

  ! Registers an array as a buffer that holds `rows`, or is full. The next call reports a failure.
  subroutine lend(self, to, array, name, rows)
    class(gpuemit_exchange), intent(in) :: self
    type(borrowed), intent(inout) :: to
    type(*), intent(in), contiguous, target :: array(..)
    character(*), intent(in) :: name
    integer(int64), intent(in), optional :: rows
    type(array_info) :: about
    integer(int64) :: extents(rank(array)), capacity, length
    integer(c_int) :: status
    character(300) :: cause

    to%count = to%count + 1
    if (rank(array) == 0) then
      call fail(GPUEMIT_INVALID_ARGUMENT, name // ": is a scalar, and must be an array")
      return
    end if
    about = info_of(array)
    if (about%derived .and. .not. to%takes_derived) then
      call fail(GPUEMIT_INVALID_ARGUMENT, name // ": " // bytes_only)
      return
    end if
    ! gfortran gives an empty section a negative extent.
    extents = max(shape(array, int64), 0_int64)
    capacity = extents(rank(array))
    length = capacity
    if (present(rows)) length = rows
    if (length < 0 .or. length > capacity) then
      write (cause, "(2a, i0, a, i0)") name, ": has ", capacity, " rows, and count is ", length
      call fail(GPUEMIT_INVALID_ARGUMENT, cause)
      return
    end if
    call to%buffers(to%count)%register_address(self%context, about%address, about%type, capacity, &
        length, width_of(about, about%type) * product(extents(:rank(array) - 1)), stat=status, &
        errmsg=cause)
    if (status /= GPUEMIT_OK) call fail(status, name // ": " // cause)
  end subroutine lend

  subroutine give_back(arrays)
    type(borrowed), intent(inout) :: arrays
    integer :: k, ignored

    do k = 1, arrays%count
      call arrays%buffers(k)%destroy(ignored)
    end do
  end subroutine give_back
