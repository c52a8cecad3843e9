// Every operation of the IR: OP(Enumerator, name, operands, result, traits).
//
// `operands` is a count, or `any`. `result` says how the builder finds the type: None, Given (by the caller), Bool,
// Word (32 bits), Long (64 bits), First or Second (that operand's). Values have a width and no kind: the operation
// decides whether they are floats. Where the hardware has an instruction, the operation means what it does.

// ---- Values. Constants and undefined values belong to no scope.
OP(Const, "const", 0, Given, pure)      // imm | aux << 32, zero-extended
OP(Undef, "undef", 0, Given, pure)
OP(Vec, "vec", any, Given, pure)        // a tuple of 32-bit values
OP(Extract, "extract", 1, Word, pure)   // element imm of a tuple
OP(Get, "get", 0, Given, ordered)       // variable imm; build_ssa() removes variables
OP(Set, "set", 1, None, effect)

// ---- Structure. A marker or jump carries one operand for each phi at its destination.
OP(Phi, "phi", 0, Given, ordered)          // follows Loop, EndIf or EndLoop; takes operand imm of each way in
OP(If, "if", 1, None, control)             // imm: where its Else is; aux: BranchHint
OP(Else, "else", any, None, control)       // the first arm's values; imm: where its EndIf is
OP(EndIf, "endif", any, None, control)     // the second arm's values; imm: where its If is
OP(Loop, "loop", any, None, control)       // the first iteration's values; imm: where its EndLoop is; aux: LoopHint
OP(EndLoop, "endloop", 0, None, control)   // reached only by Break; imm: where its Loop is
OP(Break, "break", any, None, control)     // imm: where its Loop is
OP(Continue, "continue", any, None, control)

// ---- Integers. And, Or, Xor, Not, IEq, INe and Select also take booleans.
OP(IAdd, "iadd", 2, First, alu | commutes)
OP(ISub, "isub", 2, First, alu)
OP(IMul, "imul", 2, First, alu | commutes)
OP(UMulHigh, "umul_high", 2, First, alu | commutes)
OP(IMulHigh, "imul_high", 2, First, alu | commutes)
OP(UDiv, "udiv", 2, First, alu)
OP(IDiv, "idiv", 2, First, alu)
OP(UMod, "umod", 2, First, alu)
OP(IRem, "irem", 2, First, alu)  // has the dividend's sign
OP(IMod, "imod", 2, First, alu)  // has the divisor's sign
OP(IAbs, "iabs", 1, First, alu)
OP(IMin, "imin", 2, First, alu | commutes)
OP(IMax, "imax", 2, First, alu | commutes)
OP(UMin, "umin", 2, First, alu | commutes)
OP(UMax, "umax", 2, First, alu | commutes)
OP(And, "and", 2, First, alu | commutes)
OP(Or, "or", 2, First, alu | commutes)
OP(Xor, "xor", 2, First, alu | commutes)
OP(Not, "not", 1, First, alu)
OP(Shl, "shl", 2, First, alu)  // a shift's count has 32 bits, and is taken modulo the width
OP(IShr, "ishr", 2, First, alu)
OP(UShr, "ushr", 2, First, alu)
OP(UBfe, "ubfe", 3, First, alu)  // 32 bits only: value, offset & 31, width & 31
OP(IBfe, "ibfe", 3, First, alu)
OP(BitReverse, "bit_reverse", 1, First, alu)
OP(BitCount, "bit_count", 1, Word, alu)
OP(FindLsb, "find_lsb", 1, Word, alu)  // these three give -1 when there is no such bit
OP(UFindMsb, "ufind_msb", 1, Word, alu)
OP(IFindMsb, "ifind_msb", 1, Word, alu)
OP(IEq, "ieq", 2, Bool, alu | commutes)
OP(INe, "ine", 2, Bool, alu | commutes)
OP(ILt, "ilt", 2, Bool, alu)
OP(IGe, "ige", 2, Bool, alu)
OP(ULt, "ult", 2, Bool, alu)
OP(UGe, "uge", 2, Bool, alu)
OP(Select, "select", 3, Second, alu)

// ---- Floats of 16, 32 and 64 bits.
OP(FAdd, "fadd", 2, First, real | commutes)
OP(FSub, "fsub", 2, First, real)  // the builder writes it as fadd and fneg
OP(FMul, "fmul", 2, First, real | commutes)
OP(FFma, "ffma", 3, First, real)
OP(FMulZ, "fmulz", 2, First, real | commutes)  // 32 bits only. As in Direct3D 9, zero times anything is zero
OP(FFmaZ, "ffmaz", 3, First, real)
OP(FDiv, "fdiv", 2, First, real)
OP(FNeg, "fneg", 1, First, real)
OP(FAbs, "fabs", 1, First, real)
OP(FSat, "fsat", 1, First, real)  // clamps to [0, 1]; NaN gives 0
OP(FSign, "fsign", 1, First, real)
OP(FMin, "fmin", 2, First, real | commutes)  // of a number and NaN, the number
OP(FMax, "fmax", 2, First, real | commutes)
OP(FFloor, "ffloor", 1, First, real)
OP(FCeil, "fceil", 1, First, real)
OP(FTrunc, "ftrunc", 1, First, real)
OP(FRoundEven, "fround_even", 1, First, real)
OP(FFract, "ffract", 1, First, real)
OP(FRcp, "frcp", 1, First, real)
OP(FRsq, "frsq", 1, First, real)
OP(FSqrt, "fsqrt", 1, First, real)
OP(FRcpRough, "frcp_rough", 1, First, real)  // 64 bits only: the hardware's first guess
OP(FRsqRough, "frsq_rough", 1, First, real)
OP(FExp2, "fexp2", 1, First, real)  // these four have no 64-bit form
OP(FLog2, "flog2", 1, First, real)
OP(FSinTurns, "fsin_turns", 1, First, real)  // sin(2 pi x)
OP(FCosTurns, "fcos_turns", 1, First, real)
OP(Ldexp, "ldexp", 2, First, real)  // the exponent has 32 bits
OP(FrexpMant, "frexp_mant", 1, First, real)
OP(FrexpExp, "frexp_exp", 1, Word, real)
OP(CubeId, "cube_id", 3, First, real)  // v_cubeid_f32 and its kin, of x, y, z
OP(CubeSc, "cube_sc", 3, First, real)
OP(CubeTc, "cube_tc", 3, First, real)
OP(CubeMa, "cube_ma", 3, First, real)
OP(FEq, "feq", 2, Bool, real | commutes)  // all four are false for NaN; Not gives the unordered forms
OP(FLg, "flg", 2, Bool, real | commutes)  // less or greater
OP(FLt, "flt", 2, Bool, real)
OP(FGe, "fge", 2, Bool, real)

// ---- Conversions: Builder::convert().
OP(U2U, "u2u", 1, Given, alu)  // truncates or zero-extends
OP(I2I, "i2i", 1, Given, alu)  // truncates or sign-extends
OP(F2F, "f2f", 1, Given, real)  // rounds to nearest even
OP(I2F, "i2f", 1, Given, real)
OP(U2F, "u2f", 1, Given, real)
OP(F2I, "f2i", 1, Given, real)
OP(F2U, "f2u", 1, Given, real)

// ---- Packing. The first operand becomes the low half.
OP(Pack64, "pack64", 2, Long, alu)
OP(Low, "low", 1, Word, alu)
OP(High, "high", 1, Word, alu)
OP(Pack32, "pack32", 2, Word, alu)                   // of two 16-bit values
OP(PackHalfRtz, "pack_half_rtz", 2, Word, real)      // the rest take 32-bit values
OP(PackUnorm16, "pack_unorm16", 2, Word, real)
OP(PackSnorm16, "pack_snorm16", 2, Word, real)
OP(PackUint16, "pack_uint16", 2, Word, alu)          // saturating
OP(PackSint16, "pack_sint16", 2, Word, alu)
OP(SDot4, "sdot4", 3, Word, alu)  // the dot product of the bytes of two dwords, plus a third
OP(UDot4, "udot4", 3, Word, alu)

// ---- What the wave starts with.
OP(Arg, "arg", 0, Word, pure)  // imm: pack_argument()

// ---- The front end's own, which it lowers before the optimiser runs. imm and aux are for it to define.
OP(LoadLocal, "load_local", any, Given, ordered | divergent)
OP(StoreLocal, "store_local", any, None, effect)
OP(LoadInput, "load_input", any, Given, pure | divergent)
OP(StoreOutput, "store_output", any, None, effect)
OP(LoadVarying, "load_varying", 2, Word, pure | divergent)
OP(LoadOutput, "load_output", 2, Word, ordered | divergent)
OP(StoreVarying, "store_varying", 3, None, effect)
OP(Invocation, "invocation", 0, Word, pure | divergent)
OP(EmitVertex, "emit_vertex", 0, None, effect)
OP(EndPrimitive, "end_primitive", 0, None, effect)
OP(SetOutputCounts, "set_output_counts", 2, None, effect)

// ---- Memory. imm is added to the offset or address. A load or store moves 8 bits, 16 bits, or 1 to 4 dwords.
// aux is the alignment in bytes that the whole address is known to have (0: the element's), and for an atomic its
// AtomicOp. Atomics take 32 or 64-bit data and return the old value; CompareSwap has a last operand to compare with.
OP(LoadConstant, "load_constant", 2, Given, pure)  // 64-bit address, 32-bit offset; 1, 2, 4, 8 or 16 dwords
OP(LoadBuffer, "load_buffer", 2, Given, load)      // descriptor (4 dwords), offset; with flag::reorder up to 16 dwords
OP(StoreBuffer, "store_buffer", 3, None, effect)   // descriptor, offset, data
OP(AtomicBuffer, "atomic_buffer", any, Given, effect | divergent)
OP(LoadGlobal, "load_global", 1, Given, load)      // 64-bit address
OP(StoreGlobal, "store_global", 2, None, effect)
OP(AtomicGlobal, "atomic_global", any, Given, effect | divergent)
OP(LoadShared, "load_shared", 1, Given, load)      // 32-bit address
OP(StoreShared, "store_shared", 2, None, effect)
OP(AtomicShared, "atomic_shared", any, Given, effect | divergent)
OP(LoadScratch, "load_scratch", 1, Given, load | divergent)  // offset in the lane's own memory
OP(StoreScratch, "store_scratch", 2, None, effect)
OP(LoadTyped, "load_typed", 2, Given, pure)  // descriptor, index; aux: the hardware's buffer format
OP(LoadTexel, "load_texel", 2, Given, load)  // the same, in the descriptor's format
OP(StoreTexel, "store_texel", 3, None, effect)           // descriptor, index, data
OP(AtomicTexel, "atomic_texel", any, Given, effect | divergent)

// ---- Images. imm is an ImageMode. `address` stands for several 32-bit operands, in the hardware's order: offset,
// bias, compare, derivatives, coordinates, sample or level or clamp. A result has one dword for each channel of the
// mode's mask (a gather: four). The resource has 8 dwords and the sampler 4.
OP(ImageSample, "image_sample", any, Given, pure)  // resource, sampler, address
OP(ImageGather, "image_gather", any, Given, pure)
OP(ImageQueryLod, "image_query_lod", any, Given, pure)
OP(ImageLoad, "image_load", any, Given, load)      // resource, address
OP(ImageSize, "image_size", 2, Given, pure)        // resource, level: image_get_resinfo
OP(ImageStore, "image_store", any, None, effect)               // resource, data, address
OP(ImageAtomic, "image_atomic", any, Given, effect | divergent)  // resource, data, [compare,] address

// ---- Fragments and outputs. For both interpolations imm is attribute * 4 + channel.
OP(Interpolate, "interpolate", 3, Word, pure | divergent)           // i, j, primitive mask (for m0)
OP(InterpolateFlat, "interpolate_flat", 1, Word, pure | divergent)  // primitive mask; aux: 0 P10, 1 P20, 2 P0
OP(DdxCoarse, "ddx_coarse", 1, First, pure | quad)
OP(DdyCoarse, "ddy_coarse", 1, First, pure | quad)
OP(DdxFine, "ddx_fine", 1, First, pure | quad)
OP(DdyFine, "ddy_fine", 1, First, pure | quad)
OP(Terminate, "terminate", 1, None, effect)  // ends the lanes for which the operand holds
OP(Demote, "demote", 1, None, effect)        // makes them helpers
OP(IsHelper, "is_helper", 0, Bool, ordered | divergent)
OP(Export, "export", 4, None, effect)  // imm: the hardware's target; aux: ExportBits. Undef leaves a channel out

// ---- Synchronisation.
OP(Barrier, "barrier", 0, None, effect)  // imm: BarrierBits
OP(Allocate, "allocate", 1, None, effect)  // GS_ALLOC_REQ: the vertices and, from bit 12, primitives to be exported
OP(Clock, "clock", 0, Long, effect | uniform)  // a counter that the whole device shares

// ---- Subgroups. A mask has 64 bits in either size of wave. The data of these may have any width, or be a boolean.
OP(LaneIndex, "lane_index", 0, Word, pure | divergent)
OP(Ballot, "ballot", 1, Long, ordered | uniform)
OP(InverseBallot, "inverse_ballot", 1, Bool, pure | divergent)  // this lane's bit of a uniform 64-bit mask
OP(CountBelow, "count_below", 1, Word, pure | divergent)        // the bits of a 64-bit mask below this lane's
OP(VoteAny, "vote_any", 1, Bool, ordered | uniform)
OP(VoteAll, "vote_all", 1, Bool, ordered | uniform)
OP(Elect, "elect", 0, Bool, ordered | divergent)
OP(ReadFirst, "read_first", 1, First, ordered | uniform)  // pure with flag::reorder: the lanes are known to agree
OP(ReadLane, "read_lane", 2, First, ordered | uniform)  // data, a lane that all active lanes agree on
OP(Shuffle, "shuffle", 2, First, ordered)               // data, any lane
OP(QuadSwizzle, "quad_swizzle", 1, First, ordered | quad)  // imm: two bits for each lane, naming its source
OP(Reduce, "reduce", 1, First, ordered | divergent)     // imm: the Op to apply; aux: cluster size, at most the wave's
OP(InclusiveScan, "inclusive_scan", 1, First, ordered | divergent)
OP(ExclusiveScan, "exclusive_scan", 1, First, ordered | divergent)
