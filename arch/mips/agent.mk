AGENT_PORTS += mips mipsel
AGENT_CC_mips ?= mips-linux-gnu-gcc
AGENT_CC_mipsel ?= mipsel-linux-gnu-gcc
AGENT_TRIPLETS_mips := mips mips64
AGENT_TRIPLETS_mipsel := mips%el
