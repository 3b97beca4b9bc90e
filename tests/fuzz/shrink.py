"""Makes a failing trial small, one change at a time, keeping each that has the same symptom."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

from .check import Fault
from .program import POINT_COUNT, STEPS
from .tree import Node, simplifications, size
from .trial import Build, Schedule, Trial


@dataclass
class _Search:
    fault: Fault
    find_fault: Callable[[Trial], Fault | None]
    is_out_of_time: Callable[[], bool]

    def adopt_first(self, candidates: Iterable[Trial]) -> bool:
        for candidate in candidates:
            if self.is_out_of_time():
                break
            found = self.find_fault(candidate)
            if found and found.symptom == self.fault.symptom:
                self.fault = found
                return True
        return False

    def exhaust(self, propose: Callable[[Trial], Iterable[Trial]]) -> None:
        while self.adopt_first(propose(self.fault.trial)):
            pass


def shrink(
    fault: Fault, find_fault: Callable[[Trial], Fault | None], is_out_of_time: Callable[[], bool]
) -> Fault:
    search = _Search(fault, find_fault, is_out_of_time)
    suspects = tuple(p for p in fault.trial.programs if p.number == fault.suspect)
    if suspects:
        search.adopt_first([replace(fault.trial, programs=suspects)])
    search.exhaust(_halves)
    if len(search.fault.trial.programs) > 1:
        return search.fault
    search.exhaust(_plainer_settings)
    while _shrink_text(search):
        pass
    search.exhaust(_smaller_inputs)
    search.exhaust(_plainer_settings)
    return search.fault


def _halves(trial: Trial) -> Iterator[Trial]:
    middle = len(trial.programs) // 2
    if middle:
        yield replace(trial, programs=trial.programs[:middle])
        yield replace(trial, programs=trial.programs[middle:])


def _shrink_text(search: _Search) -> bool:
    """One pass over the nodes, from the root. Returns whether it changed any."""
    position, has_changed = 0, False
    while position < size(search.fault.trial.programs[0].tree):
        if search.adopt_first(_simpler_programs(search.fault.trial, position)):
            has_changed = True
        else:
            position += 1
    return has_changed


def _simpler_programs(trial: Trial, position: int) -> Iterator[Trial]:
    (program,) = trial.programs
    assert isinstance(program.tree, Node)
    for tree in simplifications(program.tree, position):
        yield replace(trial, programs=(replace(program, tree=tree),))


def _plainer_settings(trial: Trial) -> Iterator[Trial]:
    for build in _plainer_builds(trial.build):
        yield replace(trial, build=build)
    (round_,) = trial.rounds
    for schedule in round_.schedules:
        for plainer in _plainer_schedules(schedule):
            yield replace(trial, rounds=(replace(round_, schedules=(plainer,)),))


def _plainer_builds(build: Build) -> Iterator[Build]:
    if "-O0" not in build.cflags:
        yield replace(build, cflags=("-O0", *build.cflags[1:]))
    if len(build.cflags) > 1:
        yield replace(build, cflags=build.cflags[:1])
    for name in build.switched_off:
        yield replace(build, switched_off=tuple(n for n in build.switched_off if n != name))


def _plainer_schedules(schedule: Schedule) -> Iterator[Schedule]:
    if schedule.threads > 1:
        yield replace(schedule, threads=1)
    if schedule.ranks and schedule.ranks > 2:
        yield replace(schedule, ranks=2)
    if schedule.tile:
        yield replace(schedule, tile=None)
    if schedule.depth != 1:
        yield replace(schedule, depth=1)


def _smaller_inputs(trial: Trial) -> Iterator[Trial]:
    (program,), (round_,) = trial.programs, trial.rounds
    inputs = round_.inputs[program.number]
    for name, value in inputs.sizes.items():
        # Listed points need a place each along the last axis.
        needed = max(program.least_extent, inputs.sizes[POINT_COUNT])
        least = 0 if name in (STEPS, POINT_COUNT) else needed
        for smaller in sorted({1, value // 2, value * 3 // 4}):
            if least <= smaller < value:
                changed = {program.number: replace(inputs, sizes=inputs.sizes | {name: smaller})}
                yield replace(trial, rounds=(replace(round_, inputs=changed),))
