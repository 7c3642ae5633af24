# `make` builds the bitstream with the tools of `pip install ".[eda]"`; `make PREFIX=` takes
# native ones. `make program` needs iceprog and the board.

PREFIX ?= yowasp-
OUT ?= ../../out/icebreaker
SOURCES := icebreaker.v uart_rx.v uart_tx.v ../animals_pipelined.v

.PHONY: program
.DELETE_ON_ERROR:

$(OUT)/icebreaker.bin: $(OUT)/icebreaker.asc
	$(PREFIX)icepack $< $@

$(OUT)/icebreaker.asc: $(OUT)/icebreaker.json icebreaker.pcf
	$(PREFIX)nextpnr-ice40 --up5k --package sg48 --pcf icebreaker.pcf --json $< --asc $@ \
		--quiet --log $(OUT)/nextpnr.log

$(OUT)/icebreaker.json: $(SOURCES)
	mkdir -p $(OUT)
	$(PREFIX)yosys -q -p "read_verilog $(SOURCES); synth_ice40 -top icebreaker -json $@"

program: $(OUT)/icebreaker.bin
	iceprog $<
