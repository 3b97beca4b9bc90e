! Strikes the lowest mode of a rectangular drum, whose frequency on the grid is known.
program drum
  use, intrinsic :: iso_c_binding
  use wave
  implicit none
  integer, parameter :: nx = 80, ny = 50
  integer(c_int64_t), parameter :: steps = 300
  real(c_double), parameter :: pi = acos(-1d0), kx = pi / (nx + 1), ky = pi / (ny + 1)
  real(c_double), parameter :: courant = 0.5d0
  real(c_double) :: mode(nx, ny), height(nx, ny), frequency
  type(wave_context) :: ctx
  integer :: i, j

  do concurrent (i = 1:nx, j = 1:ny)
    mode(i, j) = sin(kx * i) * sin(ky * j)
  end do
  height = mode

  ctx = wave_context_new()
  if (wave_swing(ctx, height, courant, steps) /= wave_ok) then
    print *, wave_context_error(ctx)
    error stop
  end if
  call wave_context_free(ctx)

  frequency = 2 * asin(courant * hypot(sin(kx / 2), sin(ky / 2)))
  print '(a, es8.1)', 'error:', maxval(abs(height - cos(frequency * steps) * mode))
end program
