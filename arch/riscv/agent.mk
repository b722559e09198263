AGENT_PORTS += riscv64
AGENT_CC_riscv64 ?= riscv64-linux-gnu-gcc
AGENT_TRIPLETS_riscv64 := riscv64
