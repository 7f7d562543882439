/* SPDX-License-Identifier: MIT */
/* Packets, violations and the driver's queue lines as JSON objects. */
#ifndef AQLCTL_PACKET_H
#define AQLCTL_PACKET_H

#include <aql/validate.h>
#include <libaql.h>

#include "aqlctl.h"

/* packet.c */

/* Returns what is wrong with the field, as words that follow its name. @text stores them. */
const char *explain(const struct drm_aql_violation *violation, char text[AQL_TEXT_BYTES]);
struct json_object *violation_object(const struct drm_aql_violation *violation);
const char *packet_type_name(const union aql_packet *packet);
/* Every field under its HSA name, with the header taken apart. */
struct json_object *packet_fields(const union aql_packet *packet);

/* queue_line.c */

/* Parses an "aql-queue-ID:" line of fdinfo or a devcoredump; NULL if @line is not one. */
struct json_object *queue_line_parse(const char *line);

#endif /* AQLCTL_PACKET_H */
