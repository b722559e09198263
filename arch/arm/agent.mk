AGENT_PORTS += armhf
AGENT_DEFAULT_PORTS += armhf
AGENT_CC_armhf ?= arm-linux-gnueabihf-gcc
AGENT_TRIPLETS_armhf := arm%
