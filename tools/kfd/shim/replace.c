// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "../abi/gpu.h"
#include "replace.h"

extern struct replacement __start_next_table[], __stop_next_table[];

struct job {
	const char *library;
	const struct replacement *table;
	size_t count;
};

void *replace_find_next(struct replacement *replacement)
{
	if (!replacement->original)
		replacement->original = dlsym(RTLD_NEXT, replacement->name);
	return replacement->original;
}

/* Returns the address of the function that replaces the one at @original, or 0. */
static uintptr_t find_replacement(const struct job *job, uintptr_t original)
{
	for (size_t i = 0; original && i < job->count; i++) {
		if ((uintptr_t)job->table[i].original == original)
			return (uintptr_t)job->table[i].function;
	}
	return 0;
}

/* Returns 0 if the object's dynamic section has no such entry. */
static uint64_t dynamic_value(const struct dl_phdr_info *object, int64_t tag)
{
	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Dyn *entry = to_pointer(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);

		for (; object->dlpi_phdr[i].p_type == PT_DYNAMIC && entry->d_tag; entry++) {
			if (entry->d_tag == tag)
				return entry->d_un.d_val;
		}
	}
	return 0;
}

/* The loader has relocated such an entry, unless the section is read-only. */
static void *dynamic_pointer(const struct dl_phdr_info *object, int64_t tag)
{
	uint64_t value = dynamic_value(object, tag);

	return to_pointer(value && value < object->dlpi_addr ? value + object->dlpi_addr : value);
}

/* Only the hash table tells how many symbols there are: they end with its last chain. */
static size_t count_symbols(const struct dl_phdr_info *object)
{
	const struct {
		uint32_t bucket_count, first_symbol, bloom_words, bloom_shift;
		uint64_t bloom[];
	} *table = dynamic_pointer(object, DT_GNU_HASH);
	const uint32_t *buckets, *chains;
	uint32_t last = 0;

	if (!table)
		return 0;
	buckets = (const uint32_t *)&table->bloom[table->bloom_words];
	chains = &buckets[table->bucket_count];
	for (uint32_t i = 0; i < table->bucket_count; i++)
		last = buckets[i] > last ? buckets[i] : last;
	/* The low bit marks the end of a chain. */
	while (last && !(chains[last - table->first_symbol] & 1))
		last++;
	return last + 1;
}

/* The protection that the loader has given to the object's page at @page. */
static int protection_of(const struct dl_phdr_info *object, uint64_t page)
{
	int protection = PROT_READ;
	bool relro = false;

	for (int i = 0; i < object->dlpi_phnum; i++) {
		const Elf64_Phdr *segment = &object->dlpi_phdr[i];
		uint64_t start = object->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;

		if (page + PAGE_BYTES <= start || page >= end)
			continue;
		if (segment->p_type == PT_GNU_RELRO)
			relro = page + PAGE_BYTES <= end;
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
			protection |= PROT_WRITE;
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			protection |= PROT_EXEC;
	}
	return relro ? protection & ~PROT_WRITE : protection;
}

/* Stores to a word of the object's, which may be read-only. Prints the cause of a failure. */
static bool overwrite(const struct dl_phdr_info *object, uint64_t *word, uint64_t value)
{
	const uint64_t page = (uintptr_t)word & ~(PAGE_BYTES - 1);
	const int protection = protection_of(object, page);

	if (mprotect(to_pointer(page), PAGE_BYTES, protection | PROT_WRITE)) {
		gpu_report(NULL, "RTLD_DEEPBIND and dlsym() will miss the layer: %s: %s",
			   object->dlpi_name, strerror(errno));
		return false;
	}
	__atomic_store_n(word, value, __ATOMIC_RELAXED);
	mprotect(to_pointer(page), PAGE_BYTES, protection);
	return true;
}

static int rewrite_symbols(struct dl_phdr_info *object, size_t size, void *data)
{
	const struct job *job = data;
	Elf64_Sym *symbols;

	if (!strstr(object->dlpi_name, job->library))
		return 0;
	symbols = dynamic_pointer(object, DT_SYMTAB);
	for (size_t i = 0, count = count_symbols(object); i < count; i++) {
		uintptr_t function = find_replacement(job, object->dlpi_addr + symbols[i].st_value);

		/* The value is relative to the library, and may wrap around. */
		if (function && !overwrite(object, &symbols[i].st_value, function - object->dlpi_addr))
			return 1;
	}
	return 0;
}

void replace_symbols(const char *library, const struct replacement *table, size_t count)
{
	dl_iterate_phdr(rewrite_symbols, &(struct job){ library, table, count });
}

static bool rewrite_relocated(const struct dl_phdr_info *object, const struct job *job,
			      int64_t table_tag, int64_t size_tag)
{
	const Elf64_Rela *relocations = dynamic_pointer(object, table_tag);
	const size_t count = dynamic_value(object, size_tag) / sizeof(*relocations);

	for (size_t i = 0; relocations && i < count; i++) {
		const uint32_t type = ELF64_R_TYPE(relocations[i].r_info);
		uint64_t *slot = to_pointer(object->dlpi_addr + relocations[i].r_offset);
		uintptr_t function;

		if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT)
			continue;
		function = find_replacement(job, *slot);
		if (function && !overwrite(object, slot, function))
			return false;
	}
	return true;
}

static int rewrite_references(struct dl_phdr_info *object, size_t size, void *job)
{
	return !rewrite_relocated(object, job, DT_JMPREL, DT_PLTRELSZ) ||
	       !rewrite_relocated(object, job, DT_RELA, DT_RELASZ);
}

void replace_references(const struct replacement *table, size_t count)
{
	dl_iterate_phdr(rewrite_references, &(struct job){ NULL, table, count });
}

/*
 * A function that a later preloaded library also replaces is left as it is, because its original
 * is that library's. Otherwise the two could find each other as the next, and never reach libc.
 */
__attribute__((constructor)) static void replace_in_libraries(void)
{
	const size_t count = __stop_next_table - __start_next_table;

	for (size_t i = 0; i < count; i++)
		replace_find_next(&__start_next_table[i]);
	replace_symbols("/libc.so", __start_next_table, count);
	replace_symbols("/libdrm_amdgpu.so", __start_next_table, count);
}
