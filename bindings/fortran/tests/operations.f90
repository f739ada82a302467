program test_operations
  use, intrinsic :: iso_fortran_env, only: int64
  use checks
  use gpuemit
  implicit none (type, external)
  type(gpuemit_buffer) :: out, other
  integer(int64) :: count

  call context%create()
  out = room(8)
  other = room(8)
  call compaction()
  call growth()
  call parts_and_columns()
  call emission()
  call conditional_writes()
  call moves()
  call axes()
  call fields_as_inputs()
  call overflow()
  call kernels()
  call a_kernel_writes_bits()
  call context%destroy()

contains

  subroutine compaction()
    type(gpuemit_buffer) :: table(2), slots

    table = [ints([1, 2, 3]), ints([4, 5, 6])]
    call gpuemit_compact(table, mask([1, 0, 1]), [out, other], count)
    call check(count == 2, "count")
    call gpuemit_append(table, [out, other])
    call check_holds(other, [4, 6, 4, 5, 6], "columns")
    call gpuemit_append(table, [out], stat=stat, errmsg=message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "one for each")
    call gpuemit_partition(table(1), mask([0, 1, 0]), out, other)
    call check_holds(other, [1, 3], "rejected")
    call gpuemit_indices(mask([-1, 0, 1]), out, append=.true.)
    call check_holds(out, [2, 1, 3], "indices, with two compilers' true")
    call gpuemit_indices(mask([0, 1]), out, base=0, unordered=.true.)
    call check_holds(out, [1], "indices from 0")
    slots = ints([9, 9, 9, 9])
    call gpuemit_indices_by_row(mask([0, 1, 1, 1]), 2, slots, out)
    call check_holds(slots, [2, 9, 1, 2], "slots of rows")
    call check_holds(out, [1, 2], "counts of rows")
  end subroutine compaction

  subroutine parts_and_columns()
    type(gpuemit_buffer) :: values, order, table(2)

    values = ints([5, 6, 7, 8])
    order = room(0)
    call gpuemit_split([values], ints([2, 9, 1, 2]), 2, [out], other, order, count, &
        drop_outside=.true., grow=.true.)
    call check(count == 3, "rows with a part")
    call check_holds(out, [7, 5, 8], "split")
    call check_holds(other, [1, 2, 4], "offsets of parts")
    call check_holds(order, [3, 1, 4], "order")
    call gpuemit_compact_segments([values], mask([0, 1, 0, 1]), ints([1, 2, 5]), [out], other)
    call check_holds(other, [1, 1, 3], "segments")
    call gpuemit_compact_ranges(values, ints([1, 2, 5]), mask([0, 1]), out, other)
    call check_holds(out, [6, 7, 8], "ranges")
    table = [ints([1, 2, 3]), ints([4, 5, 6])]
    call gpuemit_gather(table, ints([0, 1]), [out, other], from_end=.true.)
    call check_holds(other, [6, 4], "gathered columns")
    call gpuemit_scatter(table, ints([2, 2, 7]), [out, other], drop_outside=.true.)
    call check_holds(other, [6, 5], "scattered columns")
    call gpuemit_clear([out, other])
    call check(other%length() == 0, "cleared")
  end subroutine parts_and_columns

  subroutine growth()
    type(gpuemit_buffer) :: grown
    integer(int64) :: in_buffers, cached

    call context%set_host_work(GPUEMIT_ON_CPU)
    call context%set_check_bounds(.true.)
    grown = room(0)
    call gpuemit_compact(ints([1, 2, 3]), mask([1, 0, 1]), grown, grow=.true.)
    call check_holds(grown, [1, 3], "grown")
    call grown%destroy()
    call context%memory(in_buffers, cached)
    call check(in_buffers > 0 .and. cached > 0, "memory")
    call context%trim()
    call context%memory(cached=cached)
    call check(cached == 0, "trim")
    call check(index(gpuemit_build_info(), "gpuemit 2.") == 1, "build")
  end subroutine growth

  subroutine emission()
    type(gpuemit_buffer) :: counts

    counts = ints([2, 0, 1])
    call gpuemit_offsets(counts, out)
    call check_holds(out, [1, 3, 3, 4], "offsets")
    call gpuemit_repeat(ints([7, 8, 9]), counts, out)
    call check_holds(out, [7, 7, 9], "repeat")
    call gpuemit_expand(counts, owners=out)
    call gpuemit_expand(counts, ranks=other)
    call check_holds(out, [1, 1, 3], "owners")
    call check_holds(other, [1, 2, 1], "ranks")
    call gpuemit_pack_slots(ints([1, 2, 3, 4, 5, 6]), counts, 2, GPUEMIT_SLOT_MAJOR, out)
    call check_holds(out, [1, 4, 3], "slots")
    call gpuemit_gather_ranges(ints([5, 6, 7]), ints([2, 1]), out, ints([4, 2]), other)
    call check_holds(out, [6, 7, 5], "ranges")
    call check_holds(other, [1, 3, 4], "offsets of ranges")
  end subroutine emission

  subroutine conditional_writes()
    type(gpuemit_condition) :: ends

    ends = mask([5, 0, 5])
    call gpuemit_mask(ends, out)
    call check_holds(out, [1, 0, 1], "mask")
    call gpuemit_fill_where(ends, 3, out, otherwise=-4)
    call gpuemit_fill_where(ends, 6, out)
    call check_holds(out, [6, -4, 6], "fill where")
    call gpuemit_copy_where(ints([1, 2, 3]), ends, out)
    call check_holds(out, [1, -4, 3], "copy where")
    call gpuemit_unpack_where(ints([8, 9]), ends, out)
    call check_holds(out, [8, -4, 9], "unpack where")
    call gpuemit_merge_where(ints([1, 2, 3]), ints([4, 5, 6]), ends, out)
    call check_holds(out, [1, 5, 3], "merge where")
  end subroutine conditional_writes

  subroutine moves()
    call gpuemit_fill(4, 2, out)
    call check_holds(out, [4, 4], "fill")
    call gpuemit_copy(ints([1, 2, 3]), out)
    call gpuemit_rotate(out, 1, out)
    call gpuemit_shift(out, -1, out, boundary=7)
    call check_holds(out, [7, 2, 3], "rotate and shift")
    call gpuemit_gather(out, ints([2, 1]), other)
    call gpuemit_scatter(other, ints([3, 2]), out)
    call check_holds(out, [7, 7, 2], "gather and scatter")
  end subroutine moves

  subroutine axes()
    intrinsic :: count
    integer :: a(2, 3, 4), dim, i
    type(gpuemit_buffer) :: input, output

    a = reshape([(mod(7 * i, 24), i = 1, size(a))], shape(a))
    call input%create_from(context, a)
    output = room(size(a))
    do dim = 1, rank(a)
      call gpuemit_shift_axis(input, shape(a), -1, output, boundary=99, dim=dim)
      call check_holds(output, [eoshift(a, -1, 99, dim)], "shift along an axis")
      call gpuemit_rotate_axis(input, shape(a, int64), 5, output, dim)
      call check_holds(output, [cshift(a, 5, dim)], "rotate along an axis")
      call gpuemit_count_axis(input > 9, shape(a), output, dim)
      call check_holds(output, [count(a > 9, dim)], "count along an axis")
    end do
    call gpuemit_rotate_axis(input, shape(a), 1, output, 4, stat, message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "dim")
    call gpuemit_rotate_axis(input, [2, 3, 5], 1, output, 3, stat, message)
    if (stat == GPUEMIT_OK) call context%synchronize(stat, message)
    call check_failed(GPUEMIT_INVALID_ARGUMENT, "gpuemit_rotate_axis")
  end subroutine axes

  subroutine fields_as_inputs()
    type(gpuemit_buffer) :: records, ids

    call records%create_from(context, [point(1, 2), point(-1, 0), point(3, 1)])
    ids = records%field(4, GPUEMIT_INT32)
    call gpuemit_compact(ids, records%field(0, GPUEMIT_FLOAT32) > 0, out)
    call check_holds(out, [2, 1], "a compacted field")
    call gpuemit_copy(ids, out)
    call check_holds(out, [2, 0, 1], "a copied field")
    call gpuemit_gather(ids, ints([3, 1]), out)
    call check_holds(out, [1, 2], "a gathered field")
    call gpuemit_repeat(ints([7, 8, 9]), ids, out)
    call check_holds(out, [7, 7, 9], "a field of counts")
  end subroutine fields_as_inputs

  subroutine overflow()
    integer(int64), parameter :: many = 5000000000_int64
    type(gpuemit_buffer) :: counts, list

    call counts%create_from(context, [many])
    call gpuemit_repeat(ints([1]), counts, out, count, stat=stat, errmsg=message)
    call check_failed(GPUEMIT_OVERFLOW, "5000000000")
    call check(count == many, "a count past 32 bits")
    list = ints([1, 2, 3])
    call gpuemit_append(ints([4, 5]), list)
    call context%synchronize(stat, message)
    call check_failed(GPUEMIT_OVERFLOW, "gpuemit_append")
    call list%reserve(list%required())
    call gpuemit_append(ints([4, 5]), list)
    call check_holds(list, [1, 2, 3, 4, 5], "appending again")
  end subroutine overflow

  subroutine kernels()
    type(gpuemit_buffer) :: x, seen
    type(gpuemit_kernel) :: kernel

    x = ints([1, 5, 7])
    seen = ints([0, 0, 0])
    call kernel%create(context, "seen[i] += 1; if (x[i] > least) hits.emit(twice(x[i]));", &
        definitions="int twice(int v) { return 2 * v; }")
    call kernel%bind_input("x  ", x)
    call kernel%bind_writable("seen", seen)
    call kernel%bind_output("hits", out, 1)
    call kernel%bind_offsets("hits", other)
    call kernel%compile(stat=stat, errmsg=message)
    call check_failed(GPUEMIT_COMPILE_ERROR, "least")
    call kernel%bind_scalar("least", 1.5)
    call kernel%run(3)
    call kernel%run(x, count)
    call check(count == 2, "emitted")
    call check_holds(out, [10, 14], "hits")
    call check_holds(other, [1, 1, 2, 3], "offsets of hits")
    call check_holds(seen, [2, 2, 2], "a written array")
    call kernel%destroy()

    call kernel%create(context, "made.emit(10 * i + k);")
    call kernel%set_count("counts[i]")
    call kernel%bind_input("counts", ints([2, 0, 3]))
    call kernel%bind_output("made", out, 1)
    call kernel%run(3)
    call check_holds(out, [0, 1, 20, 21, 22], "a run for each result")
    call kernel%set_count("")
    call kernel%compile(stat=stat, errmsg=message)
    call check_failed(GPUEMIT_COMPILE_ERROR, "body")
    call kernel%destroy()
  end subroutine kernels

  subroutine a_kernel_writes_bits()
    type(gpuemit_buffer) :: records, bits
    type(gpuemit_kernel) :: kernel

    call records%create_from(context, [point(1, 5), point(2, 6), point(3, 7)])
    call bits%create(context, GPUEMIT_BIT, 3)
    call bits%set_length(3)
    call kernel%create(context, "odd[i] = id[i] % 2 == 1;")
    call kernel%bind_input("id", records%field(4, GPUEMIT_INT32))
    call kernel%bind_writable("odd", bits)
    call kernel%run(records)
    call gpuemit_indices(bits%nonzero(), out)
    call check_holds(out, [1, 3], "a mask written from a field")
    call kernel%destroy()
  end subroutine a_kernel_writes_bits
end program test_operations
