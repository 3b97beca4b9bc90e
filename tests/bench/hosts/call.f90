! Prints the seconds that one step on an 8 x 8 grid takes, in the best of several batches.
program call_cost
  use, intrinsic :: iso_c_binding
  use omp_lib, only: omp_get_wtime
  use heat2d
  implicit none
  integer, parameter :: batches = 20, calls = 5000
  ! Zeros stay zeros, where any other start would fade to denormals.
  real(c_float) :: u(8, 8) = 0
  real(c_double) :: start, best = huge(best)
  type(heat2d_context) :: ctx
  integer :: batch, n

  ctx = heat2d_context_new()
  do batch = 1, batches
    start = omp_get_wtime()
    do n = 1, calls
      if (heat2d_diffuse(ctx, u, alpha=0.2, steps=1_c_int64_t) /= heat2d_ok) then
        error stop heat2d_context_error(ctx)
      end if
    end do
    best = min(best, omp_get_wtime() - start)
  end do
  call heat2d_context_free(ctx)
  print *, best / calls
end program
