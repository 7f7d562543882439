// SPDX-License-Identifier: MIT
/*
 * The driver keeps no names for buffers, so the exporting process hands out their dma-bufs itself.
 * A thread of the layer listens on an abstract socket, and answers whoever knows a buffer's secret.
 */
#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "handle.h"
#include "ipc.h"
#include "memory.h"
#include "process.h"

/* How long an importer waits for an exporter that is stopped, as in ROCr's own IPC. */
#define PATIENCE_SECONDS	10

/* What the program passes to the other process. */
struct ticket {
	uint32_t socket_name;
	/* The exporter's user. Nobody else may answer, though the name is free once it has exited. */
	uint32_t uid;
	uint64_t secret;
};

/* The layouts are those of libhsakmt's kfd_ioctl.h. */
struct export_args {
	__u64 handle;
	struct ticket ticket;
	__u32 gpu_id;
	__u32 flags;
};

struct import_args {
	__u64 handle;
	__u64 va_addr;
	__u64 mmap_offset;
	struct ticket ticket;
	__u32 gpu_id;
	__u32 flags;
};

_Static_assert(sizeof(struct export_args) == IPC_EXPORT_BYTES, "layout of an export");
_Static_assert(sizeof(struct import_args) == IPC_IMPORT_BYTES, "layout of an import");

union control {
	struct cmsghdr header;
	char bytes[CMSG_SPACE(sizeof(struct ucred)) + CMSG_SPACE(sizeof(int))];
};

static socklen_t name_socket(struct sockaddr_un *address, uint32_t name)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	return offsetof(struct sockaddr_un, sun_path) + 1 +
	       sprintf(address->sun_path + 1, "aql-ipc-%08" PRIx32, name);
}

/* An unknown secret gets an answer with no descriptor. A slow client is never waited for. */
static void answer(uint64_t secret, struct sockaddr_un *client, socklen_t client_bytes)
{
	struct memory_offer offer = {};
	int fd = memory_export_offer(secret, &offer);
	union control control = {
		.header = {
			.cmsg_len = CMSG_LEN(sizeof(fd)),
			.cmsg_level = SOL_SOCKET,
			.cmsg_type = SCM_RIGHTS,
		},
	};
	const struct msghdr message = {
		.msg_name = client,
		.msg_namelen = client_bytes,
		.msg_iov = &(struct iovec){ &offer, sizeof(offer) },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = fd < 0 ? 0 : CMSG_SPACE(sizeof(fd)),
	};

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	sendmsg(process.ipc.fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
	if (fd >= 0)
		close(fd);
}

static void *serve(void *unused)
{
	for (;;) {
		struct sockaddr_un client;
		socklen_t client_bytes = sizeof(client);
		uint64_t secret;
		ssize_t size = recvfrom(process.ipc.fd, &secret, sizeof(secret), 0,
					(struct sockaddr *)&client, &client_bytes);

		if (size == sizeof(secret))
			answer(secret, &client, client_bytes);
		else if (size < 0 && errno != EINTR)
			return NULL;
	}
}

static int start_server(void)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), err;
	struct sockaddr_un address;

	if (fd < 0)
		return -errno;
	do {
		process.ipc.socket_name = arc4random();
		err = bind(fd, (struct sockaddr *)&address,
			   name_socket(&address, process.ipc.socket_name)) ? -errno : 0;
	} while (err == -EADDRINUSE);

	process.ipc.fd = fd;
	err = err ?: process_start_thread(serve);
	if (err) {
		process.ipc.fd = -1;
		close(fd);
	}
	return err;
}

int ipc_export(void *arg)
{
	struct export_args *args = arg;
	int err;

	pthread_mutex_lock(&process.ipc.lock);
	err = process.ipc.fd < 0 ? start_server() : 0;
	pthread_mutex_unlock(&process.ipc.lock);
	if (err) {
		gpu_report(NULL, "cannot offer memory to other processes: %s", strerror(-err));
		return err;
	}

	args->ticket = (struct ticket){ .socket_name = process.ipc.socket_name, .uid = getuid() };
	return memory_offer(args->handle, args->flags, &args->ticket.secret);
}

/* Returns the descriptor that comes with the answer. */
static int take_answer(int server, const struct ticket *ticket, struct memory_offer *offer)
{
	union control control;
	struct msghdr message = {
		.msg_iov = &(struct iovec){ offer, sizeof(*offer) },
		.msg_iovlen = 1,
		.msg_control = &control,
		.msg_controllen = sizeof(control),
	};
	ssize_t size = TEMP_FAILURE_RETRY(recvmsg(server, &message, MSG_CMSG_CLOEXEC));
	struct ucred sender = { .uid = ~ticket->uid };
	int fd = -ENOENT;

	if (size < 0)
		return -errno;
	for (struct cmsghdr *part = CMSG_FIRSTHDR(&message); part;
	     part = CMSG_NXTHDR(&message, part)) {
		if (part->cmsg_type == SCM_CREDENTIALS)
			memcpy(&sender, CMSG_DATA(part), sizeof(sender));
		if (part->cmsg_type == SCM_RIGHTS)
			memcpy(&fd, CMSG_DATA(part), sizeof(fd));
	}
	if (fd < 0 || (size == sizeof(*offer) && sender.uid == ticket->uid))
		return fd;
	close(fd);
	return -EPERM;
}

/* Asks the exporter for the buffer, and returns a descriptor of its dma-buf. */
static int fetch(const struct ticket *ticket, struct memory_offer *offer)
{
	const struct timeval patience = { .tv_sec = PATIENCE_SECONDS };
	int server = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), fd;
	struct sockaddr_un address;

	if (server < 0)
		return -errno;
	/* SO_PASSCRED also gives this end a name, to which the answer can go. */
	if (setsockopt(server, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) ||
	    setsockopt(server, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof(patience)) ||
	    setsockopt(server, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof(patience)) ||
	    connect(server, (struct sockaddr *)&address,
		    name_socket(&address, ticket->socket_name)) ||
	    TEMP_FAILURE_RETRY(send(server, &ticket->secret, sizeof(ticket->secret), 0)) < 0)
		fd = -errno;
	else
		fd = take_answer(server, ticket, offer);
	close(server);
	/* libhsakmt would retry for ever on EAGAIN. */
	return fd == -EAGAIN ? -ETIMEDOUT : fd;
}

static const char *explain(int err)
{
	switch (-err) {
	case ECONNREFUSED:
		return "it has exited, or is in another network namespace";
	case ENOENT:
		return "it has freed that memory";
	default:
		return strerror(-err);
	}
}

int ipc_import(void *arg)
{
	struct import_args *args = arg;
	struct memory_import import = { .address = args->va_addr };
	struct memory_offer offer = {};
	int fd = fetch(&args->ticket, &offer), err;

	if (fd < 0) {
		gpu_report(NULL, "cannot open another process's memory: %s", explain(fd));
		return fd;
	}
	err = handle_import_anywhere(fd, &import.gpu, &import.info);
	close(fd);
	if (err)
		return err;

	import.map_flags = offer.map_flags;
	args->gpu_id = import.gpu->id;
	args->flags = offer.runtime_flags;
	args->mmap_offset = memory_mark_offset(import.gpu, import.info.mmap_offset);
	return memory_adopt(&import, &args->handle);
}
