"""The STS3215 servo bus: packets, registers and the serial link."""
