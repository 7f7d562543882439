// SPDX-License-Identifier: MIT
/* Takes a packet apart into named fields. */
#include <string.h>

#include "packet.h"

const char *explain(const struct drm_aql_violation *violation, char text[AQL_TEXT_BYTES])
{
	aql_violation_format(violation, text, AQL_TEXT_BYTES);
	return text + strcspn(text, " ") + 1;
}

struct json_object *violation_object(const struct drm_aql_violation *violation)
{
	struct json_object *object = new_object();
	char text[AQL_TEXT_BYTES];

	put_text(object, "field", "%s", aql_field_name(violation->field));
	put_number(object, "rule", violation->rule);
	put_number(object, "value", violation->value);
	put_number(object, "limit", violation->limit);
	put_text(object, "explanation", "%s", explain(violation, text));
	return object;
}

const char *packet_type_name(const union aql_packet *packet)
{
	static const char *const names[] = {
		[AQL_PACKET_VENDOR] = "vendor",	    [AQL_PACKET_INVALID] = "invalid",
		[AQL_PACKET_DISPATCH] = "dispatch", [AQL_PACKET_BARRIER_AND] = "barrier-and",
		[AQL_PACKET_AGENT] = "agent",	    [AQL_PACKET_BARRIER_OR] = "barrier-or",
	};
	unsigned int type = packet->header & AQL_HEADER_TYPE;

	return type < ARRAY_SIZE(names) ? names[type] : "unknown";
}

static void put_header(struct json_object *fields, unsigned int header)
{
	static const char *const scopes[] = { "none", "agent", "system", "unknown" };

	put_text(fields, "header", "0x%04x", header);
	put_bool(fields, "barrier", header & AQL_HEADER_BARRIER);
	put_text(fields, "acquire_fence", "%s",
		 scopes[header >> AQL_HEADER_ACQUIRE_SHIFT & AQL_HEADER_SCOPE_MASK]);
	put_text(fields, "release_fence", "%s",
		 scopes[header >> AQL_HEADER_RELEASE_SHIFT & AQL_HEADER_SCOPE_MASK]);
}

#define PUT_NUMBER(field) put_number(fields, #field, packet->field)
#define PUT_HEX(field) put_hex(fields, #field, packet->field)

static void put_dispatch(struct json_object *fields, const struct aql_dispatch_packet *packet)
{
	PUT_NUMBER(setup);
	PUT_NUMBER(workgroup_size_x);
	PUT_NUMBER(workgroup_size_y);
	PUT_NUMBER(workgroup_size_z);
	PUT_HEX(reserved0);
	PUT_NUMBER(grid_size_x);
	PUT_NUMBER(grid_size_y);
	PUT_NUMBER(grid_size_z);
	PUT_NUMBER(private_segment_size);
	PUT_NUMBER(group_segment_size);
	PUT_HEX(kernel_object);
	PUT_HEX(kernarg_address);
	PUT_HEX(reserved2);
	PUT_HEX(completion_signal);
}

static void put_barrier(struct json_object *fields, const struct aql_barrier_packet *packet)
{
	PUT_HEX(reserved0);
	PUT_HEX(reserved1);
	for (unsigned int i = 0; i < AQL_BARRIER_DEPS; i++)
		put_hex(fields, aql_field_name(DRM_AQL_FIELD_DEP_SIGNAL_0 + i),
			packet->dep_signal[i]);
	PUT_HEX(reserved2);
	PUT_HEX(completion_signal);
}

/* The words of INDIRECT_BUFFER: header, address low and high, length in bits 19:0. */
static void put_pm4_jump(struct json_object *fields, const struct aql_vendor_packet *packet)
{
	put_hex(fields, "pm4_header", packet->pm4_jump[0]);
	put_hex(fields, "pm4_address", (uint64_t)packet->pm4_jump[2] << 32 | packet->pm4_jump[1]);
	put_number(fields, "pm4_dwords", packet->pm4_jump[3] & 0xfffff);
	PUT_HEX(completion_signal);
}

static void put_bytes(struct json_object *fields, const union aql_packet *packet)
{
	static const char digits[] = "0123456789abcdef";
	const unsigned char *bytes = (const unsigned char *)packet;
	char text[2 * sizeof(*packet) + 1] = "";

	for (size_t i = 0; i < sizeof(*packet); i++) {
		text[2 * i] = digits[bytes[i] >> 4];
		text[2 * i + 1] = digits[bytes[i] & 15];
	}
	put_text(fields, "bytes", "%s", text);
}

struct json_object *packet_fields(const union aql_packet *packet)
{
	struct json_object *fields = new_object();

	put_header(fields, packet->header);
	switch (packet->header & AQL_HEADER_TYPE) {
	case AQL_PACKET_DISPATCH:
		put_dispatch(fields, &packet->dispatch);
		break;
	case AQL_PACKET_BARRIER_AND:
	case AQL_PACKET_BARRIER_OR:
		put_barrier(fields, &packet->barrier);
		break;
	case AQL_PACKET_VENDOR:
		put_number(fields, "format", packet->vendor.format);
		if (packet->vendor.format == AQL_VENDOR_FORMAT_PM4)
			put_pm4_jump(fields, &packet->vendor);
		else
			put_bytes(fields, packet);
		break;
	default:
		put_bytes(fields, packet);
	}
	return fields;
}
