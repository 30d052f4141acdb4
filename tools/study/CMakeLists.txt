target_sources(fabricast_tools PRIVATE
  batches.cpp
  campaign.cpp
  comparison.cpp
  conclusions.cpp
  costs.cpp
  doubts.cpp
  fingerprint.cpp
  inputs.cpp
  journal.cpp
  notebook.cpp
  points.cpp
  repeats.cpp
  request.cpp
  search.cpp
  slurm.cpp
  study.cpp
  study_file.cpp
  study_json.cpp
  study_text.cpp
  sweep.cpp
  trial.cpp
  tuning.cpp
  verdict_sentences.cpp
  wording.cpp)
target_link_libraries(fabricast_tools PRIVATE pugixml::pugixml tomlplusplus::tomlplusplus ${CSV_LIBRARY})
# A journal tells one build from another by this ID.
target_link_options(fabricast_tools INTERFACE LINKER:--build-id=sha1)

file(GLOB studies CONFIGURE_DEPENDS shipped/*.toml)
fabricast_embed(fabricast_tools shipped_studies ${studies})
