!> Filters a plain array.
program quick_start
  use gpuemit, only: gpuemit_pack
  implicit none (type, external)
  integer :: values(4) = [1, 300, 2, 4000]

  print "(*(i0, :, 1x))", gpuemit_pack(values, values > 100)
end program quick_start
