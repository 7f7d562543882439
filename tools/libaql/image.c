// SPDX-License-Identifier: MIT
/* Turning a parsed code object into the bytes that the GPU runs. */
#include <string.h>

#include "code.h"

void libaql_image_write(const struct aql_code *code, uint8_t *image)
{
	for (uint32_t i = 0; i < code->segment_count; i++)
		memcpy(image + code->segments[i].offset, code->segments[i].bytes,
		       code->segments[i].file_size);
	for (size_t i = 0; i < code->relocation_count; i++) {
		const struct code_relocation *relocation = &code->relocations[i];
		uint64_t value = relocation->value + (relocation->absolute ? 0 : (uintptr_t)image);

		value >>= relocation->shift;
		memcpy(image + relocation->offset, &value, relocation->size);
	}
}
