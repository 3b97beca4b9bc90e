// Meshes: their descriptions, the calls of their inspectors, and the nests that run on them.
#ifndef STNC_TARGETS_C_MESH_H
#define STNC_TARGETS_C_MESH_H

#include "targets/c/writer.h"

void define_meshes(Writer *writer, const Program *program);
// The stn_inspector of a mesh in the running call.
const char *inspector_of(Writer *writer, const Mesh *mesh);
void print_inspection(Writer *writer, const Action *action);

// The call that runs the nest `nest`, or NULL if it needs nothing of a mesh.
const char *mesh_nest_call(Writer *writer, const Nest *nest, Symbols captures, const char *captured,
                           const char *scalars);

// Declares a queue if any of the actions joins one.
void open_queue(Writer *writer, Actions actions);
// Before anything that reads or writes fields outside the queue.
void flush_queue(Writer *writer);

#endif
