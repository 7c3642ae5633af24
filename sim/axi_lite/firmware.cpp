// Firmware that asks the firewall about packets through the generated driver, and a bus under it.
#include <cstdio>
#include <cstdlib>

#include "Vfirewall.h"
#include "core/firewall.h"

static Vfirewall *core;
static const uintptr_t BASE = 0x40000000;

static void fail(const char *cause) {
    std::puts(cause);
    std::exit(1);
}

// Runs the clock until a rising edge has seen the signal at 1.
static void wait_for(const CData &signal) {
    for (int cycle = 0; cycle < 100; ++cycle) {
        core->clk = 0;
        core->eval();
        const bool seen = signal;
        core->clk = 1;
        core->eval();
        if (seen) return;
    }
    fail("the bus hangs");
}

// On a processor these two are a store and a load, which the driver has built in.
void hwnet_bus_write(uintptr_t address, uint32_t word) {
    core->s_axil_awaddr = address - BASE;
    core->s_axil_wdata = word;
    core->s_axil_wstrb = 0xf;
    core->s_axil_awvalid = core->s_axil_wvalid = 1;
    wait_for(core->s_axil_awready);
    core->s_axil_awvalid = core->s_axil_wvalid = 0;
    wait_for(core->s_axil_bvalid);
}

uint32_t hwnet_bus_read(uintptr_t address) {
    core->s_axil_araddr = address - BASE;
    core->s_axil_arvalid = 1;
    wait_for(core->s_axil_arready);
    core->s_axil_arvalid = 0;
    const uint32_t word = core->s_axil_rdata;
    wait_for(core->s_axil_rvalid);
    return word;
}

static void put(uint8_t *bytes, int lsb, int width, uint32_t value) {
    for (int bit = 0; bit < width; ++bit) bytes[(lsb + bit) / 8] |= (value >> bit & 1) << (lsb + bit) % 8;
}

static unsigned get(const uint8_t *bytes, int lsb, int width) {
    unsigned value = 0;
    for (int bit = 0; bit < width; ++bit) value |= (bytes[(lsb + bit) / 8] >> (lsb + bit) % 8 & 1u) << bit;
    return value;
}

#define IN(field) FIREWALL_IN_##field##_LSB, FIREWALL_IN_##field##_WIDTH
#define OUT(field) FIREWALL_OUT_##field##_LSB, FIREWALL_OUT_##field##_WIDTH

static void ask(const char *packet, uint32_t src, uint32_t dst, uint16_t dport, uint8_t proto) {
    static const char *const actions[] = FIREWALL_ACTION_NAMES;
    uint8_t in[FIREWALL_IN_BYTES] = {}, out[FIREWALL_OUT_BYTES];
    put(in, IN(SRC), src);
    put(in, IN(DST), dst);
    put(in, IN(DPORT), dport);
    put(in, IN(PROTO), proto);
    if (firewall_query(BASE, in, out)) fail("a reset dropped the query");
    std::printf("%s: %s by row %u\n", packet, actions[get(out, OUT(ACTION))], get(out, OUT(RULE)));
}

int main() {
    Vfirewall model;
    core = &model;
    core->s_axil_bready = core->s_axil_rready = core->rst = 1;
    wait_for(core->rst);
    core->rst = 0;
    if (firewall_check_id(BASE)) fail("this is another core");

    ask("SSH from 10.1.2.3", 0x0a010203, 0xc0000205, 22, 6);
    ask("SSH from 10.2.2.3", 0x0a020203, 0xc0000205, 22, 6);
    ask("HTTPS to 192.0.2.81", 0xcb007109, 0xc0000251, 443, 6);
    ask("ping from 198.51.100.7", 0xc6336407, 0xc0000201, 0, 1);
    core->final();
}
