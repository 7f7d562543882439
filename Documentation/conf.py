# SPDX-License-Identifier: MIT
#
# "make docs" runs Sphinx with the kernel's own kernel-doc extension.
import logging
import os
import re
import sys

linux = os.environ["LINUX_SRC"]
sys.path += [f"{linux}/Documentation/sphinx", f"{linux}/tools/lib/python"]
os.environ["srctree"] = linux

project = "aql"
copyright = "The aql authors"
root_doc = "gpu/aql/index"
extensions = ["kerneldoc"]
primary_domain = "c"
highlight_language = "none"
c_id_attributes = ["__user", "__iomem", "__rcu", "__packed", "AQL_CONSTANT"]

kerneldoc_srctree = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))


def is_real_warning(record):
    """Sphinx has one namespace for C, where a struct may share its name with a function."""
    return not re.match(r"Duplicate C declaration.*\n.*c:function::", record.getMessage())


logging.getLogger("sphinx.sphinx.domains.c").addFilter(is_real_warning)
