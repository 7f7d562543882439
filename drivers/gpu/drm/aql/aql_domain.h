/* SPDX-License-Identifier: GPL-2.0-only */
/* Trust domains: which files may use the shader cores together. */
#ifndef AQL_DOMAIN_H
#define AQL_DOMAIN_H

#include <linux/cred.h>
#include <linux/pid_namespace.h>
#include <linux/user_namespace.h>

/**
 * struct aql_domain - Who has opened a file. All zeros is nobody.
 * @user: The opener's effective user.
 * @user_ns: The opener's user namespace.
 * @pid_ns: The opener's PID namespace.
 *
 * It holds references to both namespaces, so that a later one cannot take their address.
 */
struct aql_domain {
	kuid_t user;
	struct user_namespace *user_ns;
	struct pid_namespace *pid_ns;
};

static inline struct aql_domain aql_domain_get(const struct aql_domain *domain)
{
	get_user_ns(domain->user_ns);
	get_pid_ns(domain->pid_ns);
	return *domain;
}

static inline struct aql_domain aql_domain_get_current(void)
{
	const struct aql_domain domain = {
		current_euid(), current_user_ns(), task_active_pid_ns(current),
	};

	return aql_domain_get(&domain);
}

static inline bool aql_domain_is_nobody(const struct aql_domain *domain)
{
	return !domain->user_ns;
}

/* Drops the references, and leaves nobody. */
static inline void aql_domain_put(struct aql_domain *domain)
{
	if (aql_domain_is_nobody(domain))
		return;

	put_pid_ns(domain->pid_ns);
	put_user_ns(domain->user_ns);
	*domain = (struct aql_domain){};
}

static inline bool aql_domain_equal(const struct aql_domain *a, const struct aql_domain *b)
{
	return uid_eq(a->user, b->user) && a->user_ns == b->user_ns && a->pid_ns == b->pid_ns;
}

#endif
