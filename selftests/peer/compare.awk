# SPDX-License-Identifier: GPL-2.0-only
#
# Usage: awk -f compare.awk TABLE AMDGPU_TRACE AQL_TRACE
#
# Compares which registers the two drivers write, and with which values. Fails on a
# difference that the table does not explain, and on a row that explains none.

# The number of a VMID, invalidation engine, pipe or queue is the driver's to choose.
function generic(name)
{
	sub(/CONTEXT([1-9]|1[0-5])_CNTL/, "CONTEXTn_CNTL", name)
	sub(/CONTEXT([1-9]|1[0-5])_PAGE/, "CONTEXTn_PAGE", name)
	sub(/VMID_[0-9]+/, "VMID_n", name)
	sub(/VMID[0-9]+/, "VMIDn", name)
	sub(/ENG[0-9]+/, "ENGn", name)
	sub(/PIPE[0-9]/, "PIPEn", name)
	sub(/QUEUE[1-7]/, "QUEUEn", name)
	return name
}

function note(name, value)
{
	names[name]
	written[driver, name]
	if (!((name, value) in writers))
		values[name] = values[name] " " value
	if (index(writers[name, value], driver) == 0)
		writers[name, value] = writers[name, value] driver
}

function explain(kind, name, detail,    row)
{
	for (row = 1; row <= rows; row++) {
		if (kinds[row] == kind && name ~ "^(" patterns[row] ")$") {
			used[row]
			return
		}
	}
	print "unexplained: " kind " " name detail
	failed = 1
}

BEGIN { FS = "[ \t,]+" }

FNR == 1 { driver = ++file == 2 ? "amdgpu" : "aql" }

file == 1 && /^[a-z]/ {
	kinds[++rows] = $1
	patterns[rows] = $2
}

file > 1 && $1 == "W" {
	# MES has HQDs too, behind the same registers.
	if ($2 == "GRBM_GFX_CNTL")
		in_mes = $3 ~ /[c-f]$/
	note((in_mes && $2 ~ /^CP_[HM]QD/ ? "MES_" : "") generic($2), $3)
}

file > 1 && /^# PSP command/ { note($6 ? "PSP_FIRMWARE_" $6 : "PSP_COMMAND_" $4, "") }

END {
	for (name in names) {
		if (!(("aql", name) in written)) {
			explain("amdgpu", name, values[name])
		} else if (!(("amdgpu", name) in written)) {
			explain("aql", name, values[name])
		} else {
			count = split(values[name], list, " ")
			detail = ""
			for (i = 1; i <= count; i++)
				if (writers[name, list[i]] != "amdgpuaql")
					detail = detail " " writers[name, list[i]] "=" list[i]
			if (detail)
				explain("value", name, detail)
		}
	}
	for (row = 1; row <= rows; row++) {
		if (!(row in used)) {
			print "no longer true: " kinds[row] " " patterns[row]
			failed = 1
		}
	}
	exit failed
}
