cmake_minimum_required(VERSION 3.25)
project(Halo LANGUAGES CXX)

find_package(Fabricast 0.2 REQUIRED)
add_executable(halo halo.cpp)
target_link_libraries(halo PRIVATE Fabricast::Fabricast)
