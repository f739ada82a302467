!> Rain from a grid of cells whose arrays stay on the GPU under OpenACC. Each step packs the cloudy
!! cells, works on those alone, and puts them back. At the end the cells are split by how wet they
!! are. The loops run on an asynchronous queue, and the host waits for no step.
program offload
  use gpuemit
  use openacc, only: acc_device_host, acc_get_device_type
  implicit none (type, external)
  integer, parameter :: cells = 2000000, steps = 20, regimes = 3, queue = 1
  real, parameter :: saturation = 4
  real, allocatable :: water(:), packed(:)
  integer, allocatable :: regime(:)
  integer :: first(regimes + 1), k

  allocate (water(cells), packed(cells), regime(cells))
  !$acc data create(water, regime) copyout(packed, first)
  call simulate(water, packed, regime, first)
  !$acc end data
  do k = 1, regimes
    associate (own => packed(first(k):first(k + 1) - 1))
      print "(a, i0, a, i0, a, f4.2)", "regime ", k, ": ", size(own), " cells, up to ", maxval(own)
    end associate
  end do

contains

  ! gfortran 12 refuses an allocatable array in use_device, and takes a dummy argument.
  subroutine simulate(water, packed, regime, first)
    real, intent(out), target :: water(cells), packed(cells)
    integer, intent(out), target :: regime(cells), first(regimes + 1)
    integer, target :: cloudy(1)
    type(gpuemit_context) :: context
    type(gpuemit_buffer) :: all_cells, some_cells, how_many, keys, offsets
    logical :: on_gpu
    integer :: i, step

    !$acc data present(water, packed, regime, first) create(cloudy)
    !$acc parallel loop async(queue)
    do i = 1, cells
      water(i) = 0
    end do

    on_gpu = acc_get_device_type() /= acc_device_host
    ! gfortran's queues keep their order with CUDA's default stream, and so does the context.
    call context%create(merge("cuda", "cpu ", on_gpu))

    !$acc host_data use_device(water, packed, cloudy, regime, first)
    call all_cells%register(context, water, device_only=on_gpu)
    call some_cells%register(context, packed, device_only=on_gpu)
    call how_many%register(context, cloudy, device_only=on_gpu)
    call keys%register(context, regime, device_only=on_gpu)
    call offsets%register(context, first, device_only=on_gpu)
    !$acc end host_data

    do step = 1, steps
      !$acc parallel loop async(queue)
      do i = 1, cells
        water(i) = water(i) + 0.25 * mod(i / step, 7)
      end do
      call gpuemit_compact(all_cells, all_cells > saturation, some_cells)
      call some_cells%store_length(how_many)
      !$acc parallel loop async(queue)
      do i = 1, cells
        if (i <= cloudy(1)) packed(i) = packed(i) - saturation
      end do
      call gpuemit_unpack_where(some_cells, all_cells > saturation, all_cells)
    end do

    !$acc parallel loop async(queue)
    do i = 1, cells
      regime(i) = min(1 + int(water(i)), regimes)
    end do
    call gpuemit_split([all_cells], keys, regimes, [some_cells], offsets)

    ! This waits for the split, and reports any fault of the steps.
    call context%destroy()
    !$acc end data
  end subroutine simulate
end program offload
