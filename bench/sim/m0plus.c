/* Unicorn runs the code; this file counts its cycles and holds it to ARMv6-M's rules. */
#include "armv6m.h"
#include "machine.h"
#include <unicorn/unicorn.h>

/* As in bench/startup/m0plus.ld. The upper half of RAM is the stack's. */
enum { FLASH_SIZE = 1 << 20, RAM_START = 0x20000000, RAM_SIZE = 128 << 10 };

typedef struct {
    uint32_t size, cycles;
    uint16_t branch; /* the conditional branch that ends the block, or 0 */
} block;

typedef struct {
    machine core;
    uc_engine *engine;
    block *blocks; /* by halfword address */
    uint32_t address, main;
    const block *running;
} m0plus;

static void require(uc_err error) {
    if (error != UC_ERR_OK) {
        die("Unicorn: %s", uc_strerror(error));
    }
}

static uint32_t get(const m0plus *cpu, int name) {
    uint32_t value = 0;
    require(uc_reg_read(cpu->engine, name, &value));
    return value;
}

static unsigned halfword(const m0plus *cpu, uint32_t address) {
    const uint8_t *flash = cpu->core.program->flash;
    return flash[address] | (unsigned)flash[address + 1] << 8;
}

static block time_block(const m0plus *cpu, uint32_t start, uint32_t size) {
    block timed = {size, 0, 0};
    for (uint32_t address = start; address < start + size;) {
        unsigned first = halfword(cpu, address);
        armv6m_instruction instruction = armv6m_decode(first, halfword(cpu, address + 2));
        if (instruction.cycles == 0) {
            machine_fault(&cpu->core, address, "an instruction that traps on ARMv6-M");
        }
        timed.cycles += instruction.cycles;
        timed.branch = instruction.is_conditional ? (uint16_t)first : 0;
        address += instruction.size;
    }
    return timed;
}

static bool branch_was_taken(const m0plus *cpu, uint32_t next) {
    unsigned branch = cpu->running->branch;
    bool both_ways_meet = (branch & 0xFF) == 0xFF;
    if (both_ways_meet) {
        return armv6m_branch_is_taken(branch, get(cpu, UC_ARM_REG_APSR));
    }
    return branch != 0 && next != cpu->address + cpu->running->size;
}

static void on_block(uc_engine *engine, uint64_t start, uint32_t size, void *context) {
    m0plus *cpu = context;
    machine *core = &cpu->core;
    uint32_t address = (uint32_t)start;
    (void)engine;
    if (address == cpu->main) {
        return;
    }
    if (start + size + 2 > FLASH_SIZE || address >= core->program->flash_size) {
        machine_fault(core, cpu->address, "a jump out of the program");
    }
    if (core->cycles > MACHINE_CYCLE_LIMIT) {
        machine_fault(core, address, "the program hangs");
    }
    if (cpu->running != NULL && branch_was_taken(cpu, address)) {
        core->cycles++;
    }
    machine_note_stack(core, address, get(cpu, UC_ARM_REG_SP));
    if (core->on_arrival != NULL) {
        core->on_arrival(core, address);
    }
    block *next = &cpu->blocks[address / 2];
    if (next->size != size) {
        *next = time_block(cpu, address, size);
    }
    core->cycles += next->cycles;
    cpu->running = next;
    cpu->address = address;
}

static void on_access(uc_engine *engine, uc_mem_type type, uint64_t address, int size,
                      int64_t value, void *context) {
    m0plus *cpu = context;
    (void)engine;
    (void)value;
    if ((address & (unsigned)(size - 1)) != 0) {
        machine_fault(&cpu->core, cpu->address, "an unaligned access");
    }
    /* A block can push and pop again between two looks at SP. */
    if (type == UC_MEM_WRITE && address >= cpu->core.stack_limit) {
        machine_note_stack(&cpu->core, cpu->address, (uint32_t)address);
    }
}

static void run_to_main(m0plus *cpu, uint32_t address) {
    uc_err error = uc_emu_start(cpu->engine, address | 1, cpu->main, 0, 0);
    if (error == UC_ERR_EXCEPTION) {
        machine_fault(&cpu->core, cpu->address, "an unaligned access or a jump out of Thumb state");
    }
    if (error != UC_ERR_OK) {
        machine_fault(&cpu->core, cpu->address, uc_strerror(error));
    }
}

static uint32_t stack_top(machine *core) {
    return get((m0plus *)core, UC_ARM_REG_SP);
}

static int call(machine *core, uint32_t address) {
    static const int kept[] = {UC_ARM_REG_R4,  UC_ARM_REG_R5,  UC_ARM_REG_R6,
                               UC_ARM_REG_R7,  UC_ARM_REG_R8,  UC_ARM_REG_R9,
                               UC_ARM_REG_R10, UC_ARM_REG_R11, UC_ARM_REG_SP};
    enum { KEPT = sizeof kept / sizeof *kept };
    m0plus *cpu = (m0plus *)core;
    uint32_t before[KEPT];
    uint32_t link = cpu->main | 1;
    for (size_t i = 0; i < KEPT; i++) {
        before[i] = kept[i] == UC_ARM_REG_SP ? stack_top(core) : 0x51515100 + (uint32_t)i;
        require(uc_reg_write(cpu->engine, kept[i], &before[i]));
    }
    require(uc_reg_write(cpu->engine, UC_ARM_REG_LR, &link));
    run_to_main(cpu, address);
    for (size_t i = 0; i < KEPT; i++) {
        if (get(cpu, kept[i]) != before[i]) {
            machine_fault(core, address, "a callee-saved register was not restored");
        }
    }
    return (int)get(cpu, UC_ARM_REG_R0);
}

static uint32_t argument(machine *core, unsigned index) {
    return get((m0plus *)core, index == 0 ? UC_ARM_REG_R0 : UC_ARM_REG_R1);
}

static void read_memory(machine *core, uint32_t address, void *out, size_t size) {
    require(uc_mem_read(((m0plus *)core)->engine, address, out, size));
}

static void write_memory(machine *core, uint32_t address, const void *data, size_t size) {
    require(uc_mem_write(((m0plus *)core)->engine, address, data, size));
}

machine *m0plus_boot(const image *program) {
    static m0plus cpu;
    uc_hook hook = 0;
    uint32_t vectors[2];
    cpu.core = (machine){.program = program,
                         .stack_limit = RAM_START + RAM_SIZE / 2,
                         .call = call,
                         .argument = argument,
                         .stack_top = stack_top,
                         .read = read_memory,
                         .write = write_memory};
    cpu.blocks = allocate(FLASH_SIZE / 2, sizeof(block));
    cpu.main = image_address(program, "main");
    require(uc_open(UC_ARCH_ARM, UC_MODE_THUMB | UC_MODE_MCLASS, &cpu.engine));
    require(uc_mem_map(cpu.engine, 0, FLASH_SIZE, UC_PROT_READ | UC_PROT_EXEC));
    require(uc_mem_map(cpu.engine, RAM_START, RAM_SIZE, UC_PROT_READ | UC_PROT_WRITE));
    write_memory(&cpu.core, 0, program->flash, program->flash_size);
    require(uc_hook_add(cpu.engine, &hook, UC_HOOK_BLOCK, on_block, &cpu, 1, 0));
    require(uc_hook_add(cpu.engine, &hook, UC_HOOK_MEM_READ | UC_HOOK_MEM_WRITE, on_access, &cpu, 1,
                        0));
    read_memory(&cpu.core, 0, vectors, sizeof vectors);
    require(uc_reg_write(cpu.engine, UC_ARM_REG_SP, &vectors[0]));
    run_to_main(&cpu, vectors[1]);
    return &cpu.core;
}
