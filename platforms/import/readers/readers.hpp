#pragma once

#include "platforms/import/findings.hpp"
#include "platforms/import/text.hpp"
#include "platforms/input.hpp"

namespace fabricast::importing {

// Each reader picks its own format out of a document and passes over the rest, so one file may hold several outputs
// amid prompts and prose. It throws InputError at an output of its format that it cannot use.

void read_gathered(const Document& document, Findings& findings);
void read_gpu_matrix(const Document& document, Findings& findings);
void read_lstopo_text(const Document& document, Findings& findings);
void read_lstopo_xml(const Document& document, Findings& findings);
void read_nccl_xml(const Document& document, Findings& findings);
void read_lscpu(const Document& document, Findings& findings);
void read_lspci(const Document& document, Findings& findings);
void read_gpu_list(const Document& document, Findings& findings);
void read_ibstat(const Document& document, Findings& findings);
void read_ibnetdiscover(const Document& document, Findings& findings);
void read_iblinkinfo(const Document& document, Findings& findings);
void read_ibroute(const Document& document, Findings& findings);
void read_slurm_records(const Document& document, Findings& findings);
void read_sinfo(const Document& document, Findings& findings);
void read_class_table(const Document& document, Findings& findings);

} // namespace fabricast::importing
