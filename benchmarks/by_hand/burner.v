// examples/burner.logic as an engineer would write it, with the same ports and timing.
module burner (
    input wire clk, rst, step,
    input wire demand, air, flame, reset,
    output reg fan,
    output wire spark,
    output reg gas,
    output wire alarm
);

reg [3:0] meta, sync;
wire demand_s, air_s, flame_s, reset_s;
assign {demand_s, air_s, flame_s, reset_s} = sync;
always @(posedge clk) {sync, meta} <= {meta, demand, air, flame, reset};

reg started, idle, purge, ignite, burn, vent, lockout, last_reset;
reg [13:0] purging;
reg [12:0] venting, airless;
reg [11:0] trying;
reg [9:0] flameless;

wire purged = purge && air_s && purging == 10000;
wire tried = ignite && trying == 3000;
wire vented = vent && venting == 5000;
wire trip = purge && !air_s && airless == 5000 || purge && flame_s || gas && !air_s
    || tried && !flame_s || burn && !flame_s && flameless == 1000;
wire go = demand_s && !trip;
wire acknowledged = reset_s && !last_reset;
wire to_purge = idle && demand_s || purge && go && !purged;
wire to_ignite = go && (purged || ignite && !tried);
wire to_burn = go && (tried || burn);
wire to_vent = (purge || gas) && !demand_s && !trip || vent && !vented;

assign spark = ignite;
assign alarm = lockout;

always @(posedge clk)
    if (rst) begin
        {started, idle, purge, ignite, burn, vent, lockout, fan, gas} <= 0;
        {purging, venting, airless, trying, flameless} <= 0;
        last_reset <= 1;
    end else if (step) begin
        if (!(purge && air_s)) purging <= 0;
        else if (purging != 10000) purging <= purging + 1;
        if (!ignite) trying <= 0;
        else if (trying != 3000) trying <= trying + 1;
        if (!vent) venting <= 0;
        else if (venting != 5000) venting <= venting + 1;
        if (!(purge && !air_s)) airless <= 0;
        else if (airless != 5000) airless <= airless + 1;
        if (!(burn && !flame_s)) flameless <= 0;
        else if (flameless != 1000) flameless <= flameless + 1;
        started <= 1;
        last_reset <= reset_s;
        idle <= !started || vented || lockout && acknowledged || idle && !demand_s;
        purge <= to_purge;
        ignite <= to_ignite;
        burn <= to_burn;
        vent <= to_vent;
        lockout <= trip || lockout && !acknowledged;
        gas <= to_ignite || to_burn;
        fan <= to_purge || to_vent || to_ignite || to_burn;
    end

endmodule
