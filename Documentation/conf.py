# SPDX-License-Identifier: MIT
#
# "make docs" runs Sphinx with the kernel's own kernel-doc extension.
import os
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
c_id_attributes = ["__user", "__iomem", "__rcu", "__packed"]

kerneldoc_srctree = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
