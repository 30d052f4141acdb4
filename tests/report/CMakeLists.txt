fabricast_test(report fabricast_test_scratch files_test.cpp gathering_test.cpp)

# Debian's own Python is the one that has Debian's Selenium.
add_test(NAME report_pages COMMAND /usr/bin/python3 -B -m unittest discover -s ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(report_pages PROPERTIES ENVIRONMENT FABRICAST=$<TARGET_FILE:fabricast>)
