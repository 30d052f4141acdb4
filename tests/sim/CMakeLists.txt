fabricast_test(sim fabricast_sim
                   agreement_test.cpp collectives_test.cpp containers_test.cpp message_costs_test.cpp
                   network_test.cpp parameter_test.cpp replay_test.cpp rig.cpp watcher_test.cpp)
