// Blocks and their threads. A thread runs until it ends or meets a barrier, so one that should have
// waited for another sees stale values in at least one of the orders.
#ifndef STN_EMULATION_BLOCKS_H
#define STN_EMULATION_BLOCKS_H

#include "device_memory.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <memory>
#include <numeric>
#include <random>
#include <string_view>
#include <ucontext.h>
#include <utility>
#include <vector>

struct dim3 {
    unsigned x, y, z;
    dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

inline dim3 gridDim, blockDim, blockIdx, threadIdx;

namespace emulation {

constexpr size_t STACK_BYTES = 256 << 10;
constexpr unsigned WARP = 32;

enum class State { unborn, ready, at_shuffle, at_barrier, ended };

struct Thread {
    State state;
    ucontext_t context;
    long long offered; // to a shuffle
};

struct Block {
    std::vector<Thread> threads;
    std::vector<std::unique_ptr<char[]>> stacks;
    char *shared;
    std::vector<size_t> order;
    size_t turn; // the place in `order` of the thread that runs
    ucontext_t scheduler;
    const std::function<void()> *body;
};

inline Block block;

inline size_t volume(dim3 shape) {
    return (size_t)shape.x * shape.y * shape.z;
}

inline dim3 place_in(dim3 shape, size_t number) {
    return {(unsigned)(number % shape.x), (unsigned)(number / shape.x % shape.y),
            (unsigned)(number / shape.x / shape.y)};
}

inline std::vector<size_t> running_order(size_t count) {
    static std::minstd_rand random(1);
    const char *setting = getenv("STN_EMULATION_ORDER");
    std::string_view kind = setting ? setting : "shuffled";
    std::vector<size_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    if (kind == "backward")
        std::reverse(order.begin(), order.end());
    if (kind == "shuffled")
        std::shuffle(order.begin(), order.end(), random);
    return order;
}

inline Thread &current() {
    return block.threads[block.order[block.turn]];
}

inline void take_turn() {
    threadIdx = place_in(blockDim, block.order[block.turn]);
    current().state = State::ready;
}

// A thread that ends hands its stack to the next, if that has not begun. Most need no switch at
// all.
inline void run_threads() {
    for (;;) {
        (*block.body)();
        current().state = State::ended;
        if (block.turn + 1 == block.order.size() ||
            block.threads[block.order[block.turn + 1]].state != State::unborn)
            return;
        block.turn++;
        take_turn();
    }
}

inline void begin_thread() {
    size_t number = block.order[block.turn];
    block.stacks.resize(std::max(block.stacks.size(), number + 1));
    if (!block.stacks[number])
        block.stacks[number].reset(new char[STACK_BYTES]);
    ucontext_t &context = current().context;
    getcontext(&context);
    context.uc_stack = {.ss_sp = block.stacks[number].get(), .ss_flags = 0, .ss_size = STACK_BYTES};
    context.uc_link = &block.scheduler;
    makecontext(&context, run_threads, 0);
}

inline void pause_at(State state) {
    current().state = state;
    swapcontext(&current().context, &block.scheduler);
}

// Lets the threads from..to go on, if all of them wait in this way.
inline bool release(size_t from, size_t to, State state) {
    auto first = block.threads.begin() + from, last = block.threads.begin() + to;
    if (!std::all_of(first, last, [=](const Thread &thread) { return thread.state == state; }))
        return false;
    std::for_each(first, last, [](Thread &thread) { thread.state = State::ready; });
    return true;
}

inline bool release_any() {
    size_t count = block.threads.size();
    bool released = false;
    for (size_t first = 0; first < count; first += WARP)
        released |= release(first, std::min(first + WARP, count), State::at_shuffle);
    return released || release(0, count, State::at_barrier);
}

inline void run_block() {
    do {
        block.order = running_order(block.threads.size());
        for (block.turn = 0; block.turn < block.order.size(); block.turn++) {
            if (current().state > State::ready)
                continue;
            if (current().state == State::unborn)
                begin_thread();
            take_turn();
            swapcontext(&block.scheduler, &current().context);
        }
    } while (release_any());
    if (!release(0, block.threads.size(), State::ended)) {
        fputs("emulation: the threads of a block do not meet at the same barriers\n", stderr);
        abort();
    }
}

inline void run_grid(dim3 grid, dim3 shape, size_t shared_bytes,
                     const std::function<void()> &body) {
    gridDim = grid;
    blockDim = shape;
    block.body = &body;
    block.threads.resize(volume(shape));
    for (size_t number : running_order(volume(grid))) {
        blockIdx = place_in(grid, number);
        block.shared = fresh_shared_memory(shared_bytes);
        for (Thread &thread : block.threads)
            thread.state = State::unborn;
        run_block();
    }
}

} // namespace emulation

inline void __syncthreads() {
    emulation::pause_at(emulation::State::at_barrier);
}

inline long long __shfl_down_sync(unsigned, long long value, unsigned distance) {
    using namespace emulation;
    size_t number = block.order[block.turn];
    current().offered = value;
    pause_at(State::at_shuffle);
    value = number % WARP + distance < WARP ? block.threads[number + distance].offered : value;
    pause_at(State::at_shuffle);
    return value;
}

#endif
