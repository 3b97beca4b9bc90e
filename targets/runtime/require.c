// The message of a `require` that does not hold.
#include "targets/runtime/execute.h"

#include <stdio.h>

int stn_fail_with(stn_context *context, int status, const char *place,
                  const stn_message_part *parts, int count) {
    char text[900] = "";
    size_t length = 0;
    for (const stn_message_part *part = parts; part < parts + count && length < sizeof text;
         part++) {
        char *end = text + length;
        size_t room = sizeof text - length;
        if (part->text || part->type == STN_BOOL)
            length += (size_t)snprintf(end, room, "%s",
                                       part->text      ? part->text
                                       : part->value.i ? "true"
                                                       : "false");
        else if (part->type == STN_F32 || part->type == STN_F64)
            length +=
                (size_t)snprintf(end, room, "%.*g", part->type == STN_F32 ? 7 : 15, part->value.f);
        else
            length += (size_t)snprintf(end, room, "%lld", (long long)part->value.i);
    }
    return stn_fail(context, status, "%s: %s", place, text);
}
