target_sources(fabricast_tools PRIVATE explain.cpp explain_text.cpp upgrades.cpp)
