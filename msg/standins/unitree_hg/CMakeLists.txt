cmake_minimum_required(VERSION 3.20)
project(unitree_hg)
include(../standin.cmake)
