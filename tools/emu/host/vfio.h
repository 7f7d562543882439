/* SPDX-License-Identifier: MIT */
/* The server's side of the vfio-user protocol. */
#ifndef EMU_VFIO_H
#define EMU_VFIO_H

/* Answers @client until it disconnects. The caller does not hold the lock. */
void vfio_serve(int client);

#endif
