block: main.c heat.c
	mpicc -O2 -march=native -fopenmp $^ -o $@ -lm

heat.c: heat.stn
	stnc emit --mpi $<
