#include "core/catalogue/log_formats.h"

#include <algorithm>
#include <array>
#include <set>

#include "core/text.h"

namespace fossilstat {
namespace {

struct LogFormat {
  std::string_view driver;
  std::string_view statistics;  // as the log reader names them
  LogStyle style = LogStyle::Counts;
};

// A driver has a row for each line that it has printed over the years.
constexpr auto log_formats = std::to_array<LogFormat>({
    {"asahi", "instrs,alu,fscib,ic,code size,gprs,uniforms,scratch,threads,loops,spills,fills,preamble inst"},
    {"asahi", "instructions,alu,fscib,ic,bytes,regs,uniforms,scratch,threads,loops,spills,fills"},
    {"asahi", "instructions,bytes,halfregs,threads,loops,spills,fills"},
    {"etnaviv", "instructions,temps,immediates,loops"},
    {"freedreno",
     "instructions,nops,non-nops,mov,cov,dwords,last-baryf,last-helper,half,full,constlen,cat0,cat1,cat2,cat3,cat4,"
     "cat5,cat6,cat7,stp,ldp,sstall,(ss),systall,(sy),waves,loops,preamble-inst,early-preamble"},
    {"i915", "instructions,tex,tex_indirect,temps,const"},
    {"intel", "instructions,loops,cycles,spills,fills,sends,scheduled,promoted constants,bytes"},
    {"intel",
     "instrs,code size,sends,loops,cycles,spills,fills,scratch memory size,grf registers,push constant ranges,"
     "push constant registers,max dispatch width,max live registers,workgroup memory size,non ssa regs after nir,"
     "scheduler mode"},
    {"lima", "instructions,loops,spills,fills"},
    {"nouveau", "local,shared,gpr,instructions,loops,bytes,cached", LogStyle::Numbered},
    {"panfrost-bifrost",
     "instrs,tuples,clauses,cycles,arith,t,ldst,v,preloads,threads,code size,loops,spills,fills,spill cost,"
     "registers used,uniforms used"},
    {"panfrost-bifrost",
     "instructions,tuples,clauses,cycles,arith,texture,vary,ldst,quadwords,threads,preloads,loops,spills,fills"},
    {"panfrost-midgard", "instructions,bundles,registers,threads,quadwords,loops,spills,fills"},
    {"panfrost-valhall",
     "instrs,cycles,fma,cvt,sfu,alu,v,t,ls,code size,threads,loops,spills,fills,spill cost,registers used,"
     "uniforms used"},
    {"panfrost-valhall", "instructions,cycles,fma,cvt,sfu,v,t,ls,quadwords,threads,loops,spills,fills"},
    {"r300", "instructions,vinst,sinst,predicate,flowcontrol,loops,tex,presub,omod,temps,consts,lits,cycles"},
    {"r600", "dw,gprs,alu_groups,loops,cf,stack"},
    {"radeonsi",
     "SGPRS,VGPRS,Code Size,LDS,Scratch,Max Waves,Spilled SGPRs,Spilled VGPRs,PrivMem VGPRs,LSOutputs,HSOutputs,"
     "HSPatchOuts,ESOutputs,GSOutputs,VSOutputs,PSOutputs,InlineUniforms,DivergentLoop,ParamExports",
     LogStyle::Labelled},
    {"softpipe", "instructions,loops,temps,const,imm"},
    {"v3d", "instructions,threads,loops,uniforms,max-temps,spills,fills,sfu-stalls,inst-and-stalls,nops"},
    {"vc4", "instructions,threads,uniforms,max-temps,estimated-cycles"},
});

}  // namespace

LogFormatMatch match_log_format(std::span<const std::string> reported) {
  const std::set<std::string_view> names(reported.begin(), reported.end());
  std::pair<ptrdiff_t, bool> best;  // how many of the names a format has, and whether it has no others
  std::set<std::string_view> drivers;
  for (const LogFormat& format : log_formats) {
    const std::vector<std::string_view> printed = split(format.statistics, ',');
    const ptrdiff_t known = std::ranges::count_if(printed, [&](std::string_view name) { return names.contains(name); });
    const std::pair fit(known, known == std::ssize(printed));
    if (fit > best) drivers.clear();
    best = std::max(best, fit);
    if (fit == best) drivers.insert(format.driver);
  }
  const bool tells = drivers.size() == 1 && 2 * best.first > std::ssize(names);
  if (!tells) return {.known = best.first};
  return {*drivers.begin(), best.first, std::ranges::find(log_formats, *drivers.begin(), &LogFormat::driver)->style};
}

bool has_log_format(std::string_view driver) { return std::ranges::count(log_formats, driver, &LogFormat::driver) > 0; }

}  // namespace fossilstat
