#!/bin/sh
# Usage: mixed.sh ROUNDS SOURCE. A C++ compiler beside many short processes.
for _ in $(seq "$1"); do
  g++ -O2 -c "$2" -o /dev/null &
  for _ in $(seq 100); do ls -l /usr/bin >/dev/null; done
  wait
done
