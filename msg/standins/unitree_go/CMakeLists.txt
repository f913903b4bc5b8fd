cmake_minimum_required(VERSION 3.20)
project(unitree_go)
include(../standin.cmake)
