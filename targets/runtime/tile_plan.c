// The jobs of one block of steps: what each must compute, how far it lags, and where its values go.
#include "targets/runtime/host.h"
#include "targets/runtime/walker.h"

typedef struct {
    stn_plan *plan;
    int *numbers; // free room for the jobs' lists
    int *current; // by layer: its latest value

} stn_planner;

static int *stn_take_numbers(stn_planner *planner, int count) {
    return (planner->numbers += count) - count;
}

static int stn_add_value(stn_planner *planner, int layer) {
    stn_plan *plan = planner->plan;
    plan->values[plan->value_count] =
        (stn_value){.layer = &plan->chain->layers[layer], .last_reader = -1};
    return planner->current[layer] = plan->value_count++;
}

static stn_job *stn_add_job(stn_planner *planner, stn_job_kind kind, int port, int operands) {
    stn_job *job = &planner->plan->jobs[planner->plan->job_count++];
    *job = (stn_job){.kind = kind, .port = port, .frame_offset = -1};
    job->values = stn_take_numbers(planner, operands);
    job->places = stn_take_numbers(planner, operands);
    return job;
}

static void stn_add_group_job(stn_planner *planner, const stn_group *group, int step) {
    stn_job *job =
        stn_add_job(planner, STN_JOB_GROUP, -1, group->read_count + 2 * group->write_count);
    job->group = group;
    job->step = step;
    int *writes = job->values + group->read_count;
    for (int i = 0; i < group->read_count; i++)
        job->values[i] = planner->current[group->reads[i].layer];
    for (int i = 0; i < group->write_count; i++) {
        int prior = group->writes[i].prior;
        writes[group->write_count + i] = prior < 0 ? -1 : planner->current[prior];
        writes[i] = stn_add_value(planner, group->writes[i].layer);
    }
}

static void stn_list_jobs(stn_planner *planner) {
    stn_plan *plan = planner->plan;
    const stn_chain *chain = plan->chain;
    const stn_port *ports = chain->ports;
    int *results = stn_take_numbers(planner, chain->port_count);
    for (int p = 0; p < chain->port_count; p++)
        if (ports[p].input >= 0)
            stn_add_job(planner, STN_JOB_LOAD, p, 1)->values[0] =
                stn_add_value(planner, ports[p].input);
    for (int step = 0; step < plan->depth; step++) {
        for (int p = 0; step > 0 && p < chain->port_count; p++)
            if (ports[p].output >= 0)
                planner->current[ports[p].input] = results[p];
        for (int g = 0; g < chain->group_count; g++)
            stn_add_group_job(planner, &chain->groups[g], step);
        for (int p = 0; p < chain->port_count; p++)
            results[p] = ports[p].output < 0 ? -1 : planner->current[ports[p].output];
    }
    for (int p = 0; p < chain->port_count; p++) {
        if (results[p] < 0)
            continue;
        stn_value *value =
            &plan->values[stn_add_job(planner, STN_JOB_STORE, p, 1)->values[0] = results[p]];
        value->is_needed = true;
        value->stores++;
        value->port = p;
    }
}

// A ghost cell at one distance copies the cell at the same distance inside, so a reader of ghosts
// needs both sides.
static stn_halo stn_true_reach(const stn_reach *reach, const stn_layer *layer) {
    stn_halo halo;
    for (int axis = 0; axis < STN_AXES; axis++) {
        bool widens = stn_reflects(layer, axis) && reach->low[axis] != reach->high[axis];
        int width = widens ? layer->ghost_width[axis] : 0;
        halo.low[axis] = (int)stn_min(reach->low[axis], -width);
        halo.high[axis] = (int)stn_max(reach->high[axis], width);
    }
    return halo;
}

// Widens `halo` to hold `base` plus `reach`.
static void stn_widen(stn_halo *halo, const stn_halo *base, const stn_halo *reach) {
    for (int axis = 0; axis < STN_AXES; axis++) {
        halo->low[axis] = (int)stn_min(halo->low[axis], base->low[axis] + reach->low[axis]);
        halo->high[axis] = (int)stn_max(halo->high[axis], base->high[axis] + reach->high[axis]);
    }
}

static bool stn_is_no_halo(const stn_halo *halo) {
    int any = 0;
    for (int axis = 0; axis < STN_AXES; axis++)
        any |= halo->low[axis] | halo->high[axis];
    return any == 0;
}

static const stn_halo stn_no_halo = {{0}, {0}};

// Returns whether anything needs the job.
static bool stn_pass_needs_back(stn_plan *plan, int number) {
    stn_job *job = &plan->jobs[number];
    int reads = job->group ? job->group->read_count : 0;
    int writes = job->group ? job->group->write_count : 1;
    bool is_needed = writes == 0; // a receiver or a reduction
    for (int i = reads; job->kind != STN_JOB_STORE && i < reads + writes; i++) {
        is_needed |= plan->values[job->values[i]].is_needed;
        stn_widen(&job->halo, &plan->values[job->values[i]].need, &stn_no_halo);
    }
    stn_widen(&plan->halo, &job->halo, &stn_no_halo);
    for (int i = 0; is_needed && job->group && i < reads + 2 * writes; i++) {
        if ((i >= reads && i < reads + writes) || job->values[i] < 0)
            continue;
        stn_value *value = &plan->values[job->values[i]];
        stn_halo reach =
            i < reads ? stn_true_reach(&job->group->reads[i], value->layer) : stn_no_halo;
        stn_widen(&value->need, &job->halo, &reach);
        value->is_needed = true;
        value->last_reader = (int)stn_max(value->last_reader, number);
    }
    return is_needed || job->kind == STN_JOB_STORE;
}

static bool stn_is_free(const stn_plan *plan, int place, int number) {
    const stn_value *holder = &plan->values[plan->places[place].holder];
    bool is_new = holder->lag < 0; // it is being placed for this very job
    return holder->last_reader < number && holder->stores == 0 && !is_new;
}

// The ring that was freed last is the likeliest to be in the cache.
static int stn_find_ring(stn_plan *plan, int bytes, int number) {
    int best = -1;
    for (int place = plan->chain->port_count; place < plan->place_count; place++)
        if (plan->places[place].bytes == bytes && stn_is_free(plan, place, number) &&
            (best < 0 || plan->places[place].holder > plan->places[best].holder))
            best = place;
    if (best >= 0)
        return best;
    plan->places[plan->place_count] = (stn_place){bytes, -1, INT32_MAX, 0};
    return plan->place_count++;
}

// Whether a job may store its result `write` over a value as it reads it.
static bool stn_can_replace(const stn_plan *plan, int number, int write, int old) {
    const stn_job *job = &plan->jobs[number];
    const stn_group *group = job->group;
    const stn_value *value = &plan->values[old];
    bool can = value->last_reader <= number && value->stores == 0 &&
               plan->places[value->place].holder == old;
    for (int i = 0; can && i < group->read_count; i++) {
        stn_halo reach = stn_true_reach(&group->reads[i], value->layer);
        can = job->values[i] != old || stn_is_no_halo(&reach);
    }
    for (int i = 0; i < group->write_count; i++)
        can &= i == write || job->values[group->read_count + group->write_count + i] != old;
    return can;
}

stn_box stn_covered_box(const stn_plan *plan, const stn_halo *halo) {
    stn_box box;
    for (int axis = 0; axis < STN_AXES; axis++) {
        box.from[axis] = plan->origin[axis] + halo->low[axis];
        box.to[axis] = plan->origin[axis] + plan->extent[axis] + halo->high[axis];
    }
    return box;
}

// Whether all of the value that the tiles touch has a place in this rank's part of the field.
static bool stn_fits_port(const stn_plan *plan, int port, const stn_value *value) {
    if (!STN_MAY_HAVE_RANKS || !plan->held)
        return true;
    stn_box touched = stn_covered_box(plan, &value->need);
    touched = stn_inside(plan->chain, value->layer, &touched, false);
    stn_box held = stn_common_box(touched, &plan->held[port]);
    return stn_volume(&held) == stn_volume(&touched);
}

static int stn_place_result(stn_plan *plan, int number, int write) {
    const stn_job *job = &plan->jobs[number];
    const stn_group *group = job->group;
    const stn_value *value = &plan->values[job->values[group->read_count + write]];
    int bytes = stn_type_bytes(value->layer->type);
    if (value->stores == 1 && (value->last_reader < 0 || !value->layer->needs_margin) &&
        stn_is_no_halo(&job->halo) && stn_fits_port(plan, value->port, value)) {
        int input = plan->places[value->port].holder;
        if (input < 0 || stn_can_replace(plan, number, write, input))
            return value->port;
    }
    for (int i = -1; i < group->read_count; i++) {
        int old = job->values[i < 0 ? group->read_count + group->write_count + write : i];
        if (old >= 0 && plan->values[old].place >= plan->chain->port_count &&
            plan->places[plan->values[old].place].bytes == bytes &&
            stn_can_replace(plan, number, write, old))
            return plan->values[old].place;
    }
    return stn_find_ring(plan, bytes, number);
}

// Keeps the planes of a place up to `lag` behind the front from being overwritten.
static void stn_hold_place(stn_plan *plan, int place, int lag) {
    plan->places[place].last_lag = (int)stn_max(plan->places[place].last_lag, lag);
}

static void stn_settle_value(stn_plan *plan, int number, int lag) {
    stn_value *value = &plan->values[number];
    stn_place *place = &plan->places[value->place];
    value->lag = lag;
    place->holder = number;
    place->first_lag = (int)stn_min(place->first_lag, lag);
    stn_hold_place(plan, value->place,
                   lag + (stn_reflects(value->layer, STN_PLANE)
                              ? 2 * value->layer->ghost_width[STN_PLANE]
                              : 0));
}

static void stn_schedule_group(stn_plan *plan, int number) {
    stn_job *job = &plan->jobs[number];
    int reads = job->group->read_count;
    int writes = job->group->write_count;
    for (int i = reads; i < reads + writes; i++) {
        stn_value *value = &plan->values[job->values[i]];
        value->place = stn_place_result(plan, number, i - reads);
        value->lag = -1;
        plan->places[value->place].holder = job->values[i];
        job->lag = (int)stn_max(job->lag, plan->places[value->place].last_lag);
    }
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < reads + 2 * writes; i++) {
            const stn_value *value = job->values[i] < 0 ? NULL : &plan->values[job->values[i]];
            job->places[i] = value ? value->place : -1;
            if (!value || (i >= reads && i < reads + writes))
                continue;
            stn_halo reach =
                i < reads ? stn_true_reach(&job->group->reads[i], value->layer) : stn_no_halo;
            if (round == 0)
                job->lag = (int)stn_max(job->lag, value->lag + reach.high[STN_PLANE]);
            else
                stn_hold_place(plan, value->place, job->lag - reach.low[STN_PLANE]);
        }
    }
    for (int i = reads; i < reads + writes; i++)
        stn_settle_value(plan, job->values[i], job->lag);
}

// One pass reads a field where it lies, if nothing that it reads there can have changed or be
// missing. Over several steps the copy pays for itself, in aligned rows that the cache can hold.
static bool stn_can_read_in_place(const stn_plan *plan, const stn_job *load) {
    const stn_chain *chain = plan->chain;
    const stn_value *value = &plan->values[load->values[0]];
    bool is_periodic =
        chain->periodic[STN_PLANE] || chain->periodic[STN_ROW] || chain->periodic[STN_LANE];
    return plan->depth == 1 && !value->layer->needs_margin && value->stores == 0 &&
           stn_fits_port(plan, load->port, value) &&
           (stn_is_no_halo(&value->need) || (chain->ports[load->port].output < 0 && !is_periodic));
}

// Returns whether the job has anything left to do.
static bool stn_schedule_job(stn_plan *plan, int number) {
    stn_job *job = &plan->jobs[number];
    if (job->kind == STN_JOB_GROUP) {
        stn_schedule_group(plan, number);
        return true;
    }
    stn_value *value = &plan->values[job->values[0]];
    if (job->kind == STN_JOB_LOAD) {
        value->place = stn_can_read_in_place(plan, job)
                           ? job->port
                           : stn_find_ring(plan, stn_type_bytes(value->layer->type), number);
        stn_settle_value(plan, job->values[0], 0);
    } else {
        job->lag = (int)stn_max(value->lag, plan->places[job->port].last_lag);
        stn_hold_place(plan, value->place, job->lag);
    }
    job->places[0] = value->place;
    return value->place != job->port;
}

static int stn_reserve_plan(stn_context *context, stn_planner *planner) {
    stn_plan *plan = planner->plan;
    const stn_chain *chain = plan->chain;
    int64_t operands = 0;
    for (int g = 0; g < chain->group_count; g++)
        operands += chain->groups[g].read_count + 2 * chain->groups[g].write_count;
    int64_t jobs = (int64_t)plan->depth * chain->group_count + 2 * (int64_t)chain->port_count;
    int64_t values = (int64_t)plan->depth * chain->layer_count;
    int64_t numbers =
        2 * operands * plan->depth + 6 * (int64_t)chain->port_count + chain->layer_count + jobs;
    int64_t places = values + chain->port_count;
    plan->jobs =
        stn_private(context, 0, STN_SLOT_PLAN,
                    jobs * (int64_t)sizeof(stn_job) + values * (int64_t)sizeof(stn_value) +
                        places * (int64_t)sizeof(stn_place) + numbers * (int64_t)sizeof(int));
    if (!plan->jobs)
        return STN_ERROR_MEMORY;
    plan->values = (stn_value *)(plan->jobs + jobs);
    plan->places = (stn_place *)(plan->values + values);
    planner->numbers = (int *)(plan->places + places);
    planner->current = stn_take_numbers(planner, chain->layer_count);

    return STN_OK;
}

int stn_make_plan(stn_context *context, stn_plan *plan, int depth) {
    const stn_chain *chain = plan->chain;
    plan->depth = depth;
    plan->value_count = plan->job_count = 0;
    plan->place_count = chain->port_count;
    plan->halo = stn_no_halo;
    stn_planner planner = {plan, NULL, NULL};
    if (stn_reserve_plan(context, &planner) != STN_OK)
        return STN_ERROR_MEMORY;
    for (int p = 0; p < chain->port_count; p++)
        plan->places[p] = (stn_place){stn_type_bytes(chain->ports[p].field->type), -1, 0, 0};
    stn_list_jobs(&planner);
    int *has_work = stn_take_numbers(&planner, plan->job_count);
    for (int number = plan->job_count - 1; number >= 0; number--)
        has_work[number] = stn_pass_needs_back(plan, number);
    for (int number = 0; number < plan->job_count; number++)
        has_work[number] = has_work[number] && stn_schedule_job(plan, number);
    int kept = 0;
    for (int number = 0; number < plan->job_count; number++)
        if (has_work[number])
            plan->jobs[kept++] = plan->jobs[number];
    plan->job_count = kept;
    return STN_OK;
}
