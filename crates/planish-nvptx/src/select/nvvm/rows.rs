//! The table of `llvm.nvvm.*` intrinsics. The first row that matches is taken.

use std::borrow::Cow;

use super::Row;

macro_rules! rows {
    ($($name:literal $shape:literal $text:literal $($sm:literal $version:literal $($only:ident)?)?;)*) => {
        &[$(Row {
            name: $name,
            shape: Cow::Borrowed($shape),
            text: Cow::Borrowed($text),
            sm: [$($sm,)? 0][0],
            version: [$($version,)? 0][0],
            only: [$($($only,)?)? &[]][0],
        }),*]
    };
}

const HOPPER: &[&str] = &["90a"];
const BLACKWELL: &[&str] =
    &["100a", "100f", "101a", "101f", "103a", "103f", "110a", "110f", "120a", "120f", "121a", "121f"];
pub(super) const TENSOR_MEMORY: &[&str] = &["100a", "100f", "101a", "101f", "103a", "103f", "110a", "110f"];
const BLACKWELL_100: &[&str] = &["100a", "100f", "103a", "103f"];
const SPECIFIC: &[&str] =
    &["90a", "100a", "100f", "101a", "101f", "103a", "103f", "110a", "110f", "120a", "120f", "121a", "121f"];

pub(super) const TABLES: &[&[Row]] = &[REGISTERS, THREADS, FLOATS, CONVERSIONS, INTEGERS, MEMORY, UNITS];

const REGISTERS: &[Row] = rows! {
    "read.ptx.sreg.{tid,ntid,ctaid,nctaid}.{x,y,z,w}" "r=" "mov.u32 $0, %#1.#2";
    "read.ptx.sreg.warpsize" "r=" "mov.u32 $0, WARP_SZ";
    "read.ptx.sreg.{laneid,warpid,nwarpid,smid,nsmid,gridid,clock,pm0,pm1,pm2,pm3}" "r=" "mov.u32 $0, %#1";
    "read.ptx.sreg.lanemask.{eq,le,lt,ge,gt}" "r=" "mov.u32 $0, %lanemask_#1";
    "read.ptx.sreg.{clock64,globaltimer}" "l=" "mov.u64 $0, %#1";
    "read.ptx.sreg.globaltimer.lo" "r=" "mov.u32 $0, %globaltimer_lo";
    "read.ptx.sreg.{total,dynamic}_smem_size" "r=" "mov.u32 $0, %#1_smem_size";
    "read.ptx.sreg.aggr_smem_size" "r=" "mov.u32 $0, %aggr_smem_size" 90 81;
    "read.ptx.sreg.envreg{,1,2}{0,1,2,3,4,5,6,7,8,9}" "r=" "mov.b32 $0, %envreg#1#2";
    "read.ptx.sreg.envreg{30,31}" "r=" "mov.b32 $0, %envreg#1";
    "read.ptx.sreg.{clusterid,nclusterid}.{x,y,z,w}" "r=" "mov.u32 $0, %#1.#2" 90 78;
    "read.ptx.sreg.cluster.{ctaid,nctaid}.{x,y,z,w}" "r=" "mov.u32 $0, %cluster_#1.#2" 90 78;
    "read.ptx.sreg.cluster.{ctarank,nctarank}" "r=" "mov.u32 $0, %cluster_#1" 90 78;
    "is_explicit_cluster" "p=" "mov.pred $0, %is_explicit_cluster" 90 78;
    "activemask" "r=" "activemask.b32" 70 62;
};

const THREADS: &[Row] = rows! {
    "barrier.cta.sync{.aligned=bar,=barrier}.all" "=r" "#1.sync";
    "barrier.cta.{sync,arrive}{.aligned=bar,=barrier}.count" "=rr" "#2.#1";
    "barrier.cta.red.popc{.aligned=bar,=barrier}.all" "r=rp" "#1.red.popc.u32";
    "barrier.cta.red.popc{.aligned=bar,=barrier}.count" "r=rrp" "#1.red.popc.u32";
    "barrier.cta.red.{and,or}{.aligned=bar,=barrier}.all" "p=rp" "#2.red.#1.pred";
    "barrier.cta.red.{and,or}{.aligned=bar,=barrier}.count" "p=rrp" "#2.red.#1.pred";
    "bar.warp.sync" "=r" "bar.warp.sync";
    "barrier.cluster.{arrive,wait}{,.aligned}" "=" "barrier.cluster.#1#2" 90 78;
    "barrier.cluster.arrive.relaxed{,.aligned}" "=" "barrier.cluster.arrive.relaxed#1" 90 80;
    "shfl.sync.{up,down,bfly,idx}.{i32,f32}" "r=rrrr" "shfl.sync.#1.b32 $0, $2, $3, $4, $1";
    "shfl.sync.{up,down,bfly,idx}.{i32,f32}p" "rp=rrrr" "shfl.sync.#1.b32 $0|$1, $3, $4, $5, $2";
    "vote.{all,any,uni}.sync" "p=rp" "vote.sync.#1.pred $0, $2, $1";
    "vote.ballot.sync" "r=rp" "vote.sync.ballot.b32 $0, $2, $1";
    "match.any.sync.i{32,64}" "r=rt" "match.any.sync.b#w $0, $2, $1";
    "match.all.sync.i{32,64}p" "rp=rt" "match.all.sync.b#w $0|$1, $3, $2";
    "redux.sync.{add=add.s,min=min.s,max=max.s,umin=min.u,umax=max.u,and=and.b,or=or.b,xor=xor.b}" "r=rr"
        "redux.sync.#132" 80 70;
    "redux.sync.f{min,max}{,.abs}{,.NaN}" "r=rr" "redux.sync.#1#2#3.f32" 100 86 BLACKWELL_100;
    "elect.sync" "rp=r" "elect.sync $0|$1, $2" 90 80;
    "exit" "=" "exit";
    "nanosleep" "=r" "nanosleep.u32" 70 63;
    "pm.event.mask" "=i" "pmevent.mask";
    "griddepcontrol.{wait,launch.dependents=launch_dependents}" "=" "griddepcontrol.#1" 90 78;
    "setmaxnreg.{inc,dec}.sync.aligned.u32" "=i" "setmaxnreg.#1.sync.aligned.u32" 90 80 SPECIFIC;
    "wgmma.{fence,commit_group}.sync.aligned" "=" "wgmma.#1.sync.aligned" 90 80 HOPPER;
    "wgmma.wait_group.sync.aligned" "=i" "wgmma.wait_group.sync.aligned" 90 80 HOPPER;
};

const FLOATS: &[Row] = rows! {
    "{add,mul,div}.{rn,rz,rm,rp}{,.ftz}.f" "r=rr" "#1.#2#3.f32";
    "add.{rn,rz,rm,rp}{,.ftz}.sat.f" "r=rr" "add.#1#2.sat.f32";
    "{add,mul,div}.{rn,rz,rm,rp}.d" "l=ll" "#1.#2.f64";
    "div.{approx,full}{,.ftz}{,.f}" "r=rr" "div.#1#2.f32";
    "fma.{rn,rz,rm,rp}{,.ftz}{,.sat}.f" "r=rrr" "fma.#1#2#3.f32";
    "fma.{rn,rz,rm,rp}.d" "l=lll" "fma.#1.f64";
    "fma.rn{,.ftz}{,.sat}.f16{,x2}" "t=ttt" "fma.rn#1#2.f16#3";
    "fma.rn{,.ftz}.relu.f16{,x2}" "t=ttt" "fma.rn#1.relu.f16#2" 80 70;
    "fma.rn{,.relu}.bf16{,x2}" "t=ttt" "fma.rn#1.bf16#2" 80 70;
    "{sqrt,rcp}.{rn,rz,rm,rp}{,.ftz}.f" "r=r" "#1.#2#3.f32";
    "{sqrt,rcp}.{rn,rz,rm,rp}.d" "l=l" "#1.#2.f64";
    "sqrt.f" "r=r" "sqrt.rn#z.f32";
    "{sqrt,rsqrt,rcp,sin,cos,lg2}.approx{,.ftz}.f" "r=r" "#1.approx#2.f32";
    "{rsqrt.approx,rsqrt.approx.ftz,rcp.approx.ftz}.d" "l=l" "#1.f64";
    "ex2.approx{,.ftz}.f32" "r=r" "ex2.approx#1.f32";
    "ex2.approx.{f16,v2f16=f16x2}" "t=t" "ex2.approx.#1" 75 70;
    "ex2.approx.ftz.{bf16,v2bf16=bf16x2}" "t=t" "ex2.approx.ftz.#1" 90 78;
    "fabs{,.ftz}.f32" "r=r" "abs#1.f32";
    "fabs.f64" "l=l" "abs.f64";
    "fabs{,.ftz}.{f16,v2f16=f16x2}" "t=t" "abs#1.#2" 70 65;
    "fabs.{bf16,v2bf16=bf16x2}" "t=t" "abs.#1" 80 70;
    "abs.bf16{,x2}" "t=t" "abs.bf16#1" 80 70;
    "neg.bf16{,x2}" "t=t" "neg.bf16#1" 80 70;
    "f{min,max}{,.ftz}.f" "r=rr" "#1#2.f32";
    "f{min,max}.d" "l=ll" "#1.f64";
    "f{min,max}{,.ftz}{,.nan=.NaN}.{f=f32,f16,f16x2}" "t=tt" "#1#2#3.#4" 80 70;
    "f{min,max}{,.nan=.NaN}.{bf16,bf16x2}" "t=tt" "#1#2.#3" 80 70;
    "f{min,max}{,.ftz}{,.nan=.NaN}.xorsign.abs.{f=f32,f16,f16x2}" "t=tt" "#1#2#3.xorsign.abs.#4" 86 72;
    "f{min,max}{,.nan=.NaN}.xorsign.abs.{bf16,bf16x2}" "t=tt" "#1#2.xorsign.abs.#3" 86 72;
    "{floor=rmi,ceil=rpi,trunc=rzi,round=rni,saturate=sat}{,.ftz}.f" "r=r" "cvt.#1#2.f32.f32";
    "{floor=rmi,ceil=rpi,trunc=rzi,round=rni,saturate=sat}.d" "l=l" "cvt.#1.f64.f64";
};

const CONVERSIONS: &[Row] = rows! {
    "d2f.{rn,rz,rm,rp}{,.ftz}" "r=l" "cvt.#1#2.f32.f64";
    "d2{i=s,ui=u}.{rn,rz,rm,rp}" "r=l" "cvt.#2i.#132.f64";
    "d2{ll=s,ull=u}.{rn,rz,rm,rp}" "l=l" "cvt.#2i.#164.f64";
    "f2{i=s,ui=u}.{rn,rz,rm,rp}{,.ftz}" "r=r" "cvt.#2i#3.#132.f32";
    "f2{ll=s,ull=u}.{rn,rz,rm,rp}{,.ftz}" "l=r" "cvt.#2i#3.#164.f32";
    "{i=s,ui=u}2f.{rn,rz,rm,rp}" "r=r" "cvt.#2.f32.#132";
    "{i=s,ui=u}2d.{rn,rz,rm,rp}" "l=r" "cvt.#2.f64.#132";
    "{ll=s,ull=u}2f.{rn,rz,rm,rp}" "r=l" "cvt.#2.f32.#164";
    "{ll=s,ull=u}2d.{rn,rz,rm,rp}" "l=l" "cvt.#2.f64.#164";
    "d2i.lo" "r=l" "cvt.u32.u64";
    "d2i.hi" "r=l" "{ .reg .b32 %temp; mov.b64 {%temp, $0}, $1; }\n";
    "lohi.i2d" "l=rr" "mov.b64 $0, {$1, $2}";
    "f2h.rn{,.ftz}" "h=r" "cvt.rn#1.f16.f32";
    "f2{f16,bf16}.{rn,rz}{,.relu}" "h=r" "cvt.#2#3.#1.f32" 80 70;
    "f2{f16,bf16}.{rn,rz}{,.relu}.satfinite" "h=r" "cvt.#2#3.satfinite.#1.f32" 80 81;
    "ff2{f16x2,bf16x2}.{rn,rz}{,.relu}" "r=rr" "cvt.#2#3.#1.f32" 80 70;
    "ff2{f16x2,bf16x2}.{rn,rz}{,.relu}.satfinite" "r=rr" "cvt.#2#3.satfinite.#1.f32" 80 81;
    "f2tf32.rna" "r=r" "cvt.rna.tf32.f32" 80 70;
    "f2tf32.rna.satfinite" "r=r" "cvt.rna.satfinite.tf32.f32" 80 81;
    "f2tf32.{rn,rz}{,.relu}" "r=r" "cvt.#1#2.tf32.f32" 90 78;
    "f2tf32.{rn,rz}{,.relu}.satfinite" "r=r" "cvt.#1#2.satfinite.tf32.f32" 100 86;
    "ff.to.{e4m3x2,e5m2x2}.rn{,.relu}" "h=rr" "cvt.rn.satfinite#2.#1.f32" 89 81;
    "f16x2.to.{e4m3x2,e5m2x2}.rn{,.relu}" "h=r" "cvt.rn.satfinite#2.#1.f16x2" 89 81;
    "{e4m3x2,e5m2x2}.to.f16x2.rn{,.relu}" "r=h" "cvt.rn#2.f16x2.#1" 89 81;
    "ff.to.{e2m3x2,e3m2x2}.rn{,.relu}.satfinite" "h=rr" "cvt.rn.satfinite#2.#1.f32" 100 86 BLACKWELL;
    "{e2m3x2,e3m2x2}.to.f16x2.rn{,.relu}" "r=h" "cvt.rn#2.f16x2.#1" 100 86 BLACKWELL;
    "ff.to.e2m1x2.rn{,.relu}.satfinite" "h=rr"
        "{ .reg .b8 %temp; cvt.rn.satfinite#1.e2m1x2.f32 %temp, $1, $2; cvt.u16.u8 $0, %temp; }\n" 100 86 BLACKWELL;
    "e2m1x2.to.f16x2.rn{,.relu}" "r=h"
        "{ .reg .b8 %temp; cvt.u8.u16 %temp, $1; cvt.rn#1.f16x2.e2m1x2 $0, %temp; }\n" 100 86 BLACKWELL;
    "ff.to.ue8m0x2.{rz,rp}{,.satfinite}" "h=rr" "cvt.#1#2.ue8m0x2.f32" 100 86 BLACKWELL;
    "bf16x2.to.ue8m0x2.{rz,rp}{,.satfinite}" "h=r" "cvt.#1#2.ue8m0x2.bf16x2" 100 86 BLACKWELL;
    "ue8m0x2.to.bf16x2" "r=h" "cvt.rn.bf16x2.ue8m0x2" 100 86 BLACKWELL;
    "move.{i16,i32,i64,float,double,ptr}*" "t=t" "mov.b#w";
};

const INTEGERS: &[Row] = rows! {
    "mulhi.{s=s,us=u,i=s,ui=u,ll=s,ull=u}" "t=tt" "mul.hi.#1#w";
    "mul24.{i=s,ui=u}" "r=rr" "mul24.lo.#132";
    "sad.{s=s,us=u,i=s,ui=u,ll=s,ull=u}" "t=ttt" "sad.#1#w";
    "prmt{,.f4e,.b4e}" "r=rrr" "prmt.b32#1";
    "prmt.{rc8,ecl,ecr,rc16}" "r=rr" "prmt.b32.#1 $0, $1, 0, $2";
    "fsh{l,r}.clamp.i32" "r=rrr" "shf.#1.clamp.b32 $0, $2, $1, $3";
    "fns" "r=rrr" "fns.b32";
    "bmsk.{clamp,wrap}" "r=rr" "bmsk.#1.b32" 70 76;
    "{sext=s,zext=u}.{clamp,wrap}" "r=rr" "szext.#2.#132" 70 76;
    "flo.{s,u}.i{32,64}" "r=ti" "bfind#[2:|.shiftamt].#1#w $0, $1";
    "idp4a.{s,u}.{s,u}" "r=rrr" "dp4a.#132.#232";
    "idp2a.{s,u}.{s,u}" "r=rrir" "dp2a#[3:.lo|.hi].#132.#232 $0, $1, $2, $4";
};

const MEMORY: &[Row] = rows! {
    "membar.{cta,gl,sys}" "=" "membar.#1";
    "fence.sc.cluster" "=" "fence.sc.cluster" 90 78;
    "fence.mbarrier_init.release.cluster" "=" "fence.mbarrier_init.release.cluster" 90 80;
    "fence.proxy.alias" "=" "fence.proxy.alias" 70 75;
    "fence.proxy.async{,.global,.shared_cta=.shared::cta,.shared_cluster=.shared::cluster}" "="
        "fence.proxy.async#1" 90 80;
    "fence.proxy.tensormap_generic.release.{cta,cluster,gpu,sys}" "=" "fence.proxy.tensormap::generic.release.#1" 90 83;
    "fence.proxy.tensormap_generic.acquire.{cta,cluster,gpu,sys}" "=ai"
        "fence.proxy.tensormap::generic.acquire.#1 [$0], $1" 90 83;
    "isspacep.{global,shared,local,const}" "p=a" "isspacep.#1";
    "isspacep.shared.cluster" "p=a" "isspacep.shared::cluster" 90 78;
    "mapa{,.shared.cluster=.shared::cluster}" "t=tr" "mapa#1.u#w" 90 78;
    "getctarank{,.shared.cluster=.shared::cluster}" "r=t" "getctarank#1.u#w" 90 78;
    "ldu.global.{i,f,p}*" "t=ai" "ldu.global.b#w $0, [$1]";
    "atomic.{add,inc,dec}.gen.i.{cta,sys}*" "t=at" "atom.#2.#1.u#w $0, [$1], $2";
    "atomic.{min,max}.gen.i.{cta,sys}*" "t=at" "atom.#2.#1.s#w $0, [$1], $2";
    "atomic.{and,or,xor,exch}.gen.i.{cta,sys}*" "t=at" "atom.#2.#1.b#w $0, [$1], $2";
    "atomic.add.gen.f.{cta,sys}.f{32,64}*" "t=at" "atom.#1.add.#t $0, [$1], $2";
    "atomic.add.gen.f.{cta,sys}.f16*" "h=ah" "atom.#1.add.noftz.f16 $0, [$1], $2" 70 63;
    "atomic.add.gen.f.{cta,sys}.bf16*" "h=ah" "atom.#1.add.noftz.bf16 $0, [$1], $2" 90 78;
    "atomic.cas.gen.i.{cta,sys}*" "t=att" "atom.#1.cas.b#w $0, [$1], $2, $3" 70 63;
    "prefetch{,.global,.local}.{L1,L2}" "=a" "prefetch#1.#2 [$0]";
    "prefetchu.L1" "=a" "prefetchu.L1 [$0]";
    "prefetch.global.L2.evict.{normal,last}" "=a" "prefetch.global.L2::evict_#1 [$0]" 80 74;
    "prefetch.tensormap.{p0=,p4=.const,p101=.param}" "=a" "prefetch#1.tensormap [$0]" 90 80;
    "applypriority{,.global}.L2.evict.normal" "=ai" "applypriority#1.L2::evict_normal [$0], $1" 80 74;
    "discard{,.global}.L2" "=ai" "discard#1.L2 [$0], $1" 80 74;
    "st.bulk{,.shared.cta=.shared::cta}" "=ali" "st.bulk#1 [$0], $1, $2" 100 86;
    "cp.async.{ca,cg}.shared.global.{4,8,16}" "=aa" "cp.async.#1.shared.global [$0], [$1], #2" 80 70;
    "cp.async.{ca,cg}.shared.global.{4,8,16}.s" "=aar" "cp.async.#1.shared.global [$0], [$1], #2, $2" 80 70;
    "cp.async.{commit.group=commit_group,wait.all=wait_all}" "=" "cp.async.#1" 80 70;
    "cp.async.wait.group" "=i" "cp.async.wait_group" 80 70;
    "cp.async.mbarrier.arrive{,.noinc}{,.shared}" "=a" "cp.async.mbarrier.arrive#1#2.b64 [$0]" 80 70;
    "cp.async.bulk.global.to.shared.cluster" "=aaarhlii"
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes#[6:|.multicast::cluster]\
         #[7:|.L2::cache_hint] [$0], [$2], $3, [$1]#[6:|, $4]#[7:|, $5]" 90 80;
    "cp.async.bulk.shared.cta.to.cluster" "=aaar"
        "cp.async.bulk.shared::cluster.shared::cta.mbarrier::complete_tx::bytes [$0], [$2], $3, [$1]" 90 80;
    "cp.async.bulk.shared.cta.to.global" "=aarli"
        "cp.async.bulk.global.shared::cta.bulk_group#[4:|.L2::cache_hint] [$0], [$1], $2#[4:|, $3]" 90 80;
    "cp.async.bulk.prefetch.L2" "=arli"
        "cp.async.bulk.prefetch.L2.global#[3:|.L2::cache_hint] [$0], $1#[3:|, $2]" 90 80;
    "cp.async.bulk.commit.group" "=" "cp.async.bulk.commit_group" 90 80;
    "cp.async.bulk.wait.group{,.read}" "=i" "cp.async.bulk.wait_group#1" 90 80;
    "mbarrier.init{,.shared}" "=ar" "mbarrier.init#1.b64 [$0], $1" 80 70;
    "mbarrier.inval{,.shared}" "=a" "mbarrier.inval#1.b64 [$0]" 80 70;
    "mbarrier.arrive{,.drop=_drop}{,.shared}" "l=a" "mbarrier.arrive#1#2.b64 $0, [$1]" 80 70;
    "mbarrier.arrive{,.drop=_drop}.noComplete{,.shared}" "l=ar" "mbarrier.arrive#1.noComplete#2.b64 $0, [$1], $2" 80 70;
    "mbarrier.test.wait{,.shared}" "p=al" "mbarrier.test_wait#1.b64 $0, [$1], $2" 80 70;
    "mbarrier.{expect,complete}.tx.scope.{cta,cluster}.space.{cta,cluster}" "=ar"
        "mbarrier.#1_tx.relaxed.#2.shared::#3.b64 [$0], $1" 90 80;
    "mbarrier.arrive{,.drop=_drop}{,.expect.tx=.expect_tx}.scope.{cta,cluster}.space.cta" "l=ar"
        "mbarrier.arrive#1#2.release.#3.shared.b64 $0, [$1], $2" 90 80;
    "mbarrier.arrive{,.drop=_drop}{,.expect.tx=.expect_tx}.scope.{cta,cluster}.space.cluster" "=ar"
        "mbarrier.arrive#1#2.release.#3.shared::cluster.b64 _, [$0], $1" 90 80;
    "mbarrier.{test,try}.wait.scope.{cta,cluster}.space.cta" "p=al"
        "mbarrier.#1_wait.acquire.#2.shared.b64 $0, [$1], $2" 90 80;
    "mbarrier.{test,try}.wait.parity.scope.{cta,cluster}.space.cta" "p=ar"
        "mbarrier.#1_wait.parity.acquire.#2.shared.b64 $0, [$1], $2" 90 80;
    "mbarrier.pending.count" "r=l" "mbarrier.pending_count.b64" 80 70;
};

/// What [`images`](super::images) and [`matrices`](super::matrices) leave of the texture units and tensor cores.
const UNITS: &[Row] = rows! {
    "tld4.unified.{r,g,b,a}.2d.v4{f32,s32,u32}.f32" "rrrr=lrr" "tld4.#1.2d.v4.#2.f32 {$0, $1, $2, $3}, [$4, {$5, $6}]";
    "{txq,suq}.{width,height,depth,array.size=array_size,channel.order=channel_order}" "r=l" "#1.#2.b32 $0, [$1]";
    "{txq,suq}.channel.data.type" "r=l" "#1.channel_data_type.b32 $0, [$1]";
    "txq.num.{samples,mipmap.levels=mipmap_levels}" "r=l" "txq.num_#1.b32 $0, [$1]";
    "istypep.{texture=tex,surface=surf}" "p=l" "istypep.#1ref";
    "ldmatrix.sync.aligned.m8n8.x1{,.trans}.b16*" "r=a" "ldmatrix.sync.aligned.m8n8.x1#1#s.b16 {$0}, [$1]" 75 65;
    "ldmatrix.sync.aligned.m8n8.x2{,.trans}.b16*" "rr=a" "ldmatrix.sync.aligned.m8n8.x2#1#s.b16 {$0, $1}, [$2]" 75 65;
    "ldmatrix.sync.aligned.m8n8.x4{,.trans}.b16*" "rrrr=a"
        "ldmatrix.sync.aligned.m8n8.x4#1#s.b16 {$0, $1, $2, $3}, [$4]" 75 65;
    "tcgen05.alloc{,.shared=.shared::cta}.cg{1,2}" "=ar"
        "tcgen05.alloc.cta_group::#2.sync.aligned#1.b32 [$0], $1" 100 86 TENSOR_MEMORY;
    "tcgen05.dealloc.cg{1,2}" "=ar" "tcgen05.dealloc.cta_group::#1.sync.aligned.b32" 100 86 TENSOR_MEMORY;
    "tcgen05.relinq.alloc.permit.cg{1,2}" "="
        "tcgen05.relinquish_alloc_permit.cta_group::#1.sync.aligned" 100 86 TENSOR_MEMORY;
    "tcgen05.commit{,.shared}.cg{1,2}" "=a"
        "tcgen05.commit.cta_group::#2.mbarrier::arrive::one.shared::cluster.b64 [$0]" 100 86 TENSOR_MEMORY;
    "tcgen05.commit.mc{,.shared}.cg{1,2}" "=ah"
        "tcgen05.commit.cta_group::#2.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 [$0], $1"
        100 86 TENSOR_MEMORY;
    "tcgen05.fence.{before,after}.thread.sync" "=" "tcgen05.fence::#1_thread_sync" 100 86 TENSOR_MEMORY;
    "tcgen05.wait.{ld,st}" "=" "tcgen05.wait::#1.sync.aligned" 100 86 TENSOR_MEMORY;
    "tcgen05.shift.down.cg{1,2}" "=a" "tcgen05.shift.cta_group::#1.down [$0]" 100 86 TENSOR_MEMORY;
    "tcgen05.cp.{4x256b,128x128b,128x256b,32x128b_warpx4=32x128b.warpx4,64x128b_warpx2_01_23=64x128b.warpx2::01_23,\
     64x128b_warpx2_02_13=64x128b.warpx2::02_13}{,.b6x16_p32=.b8x16.b6x16_p32,.b4x16_p64=.b8x16.b4x16_p64}.cg{1,2}"
        "=al" "tcgen05.cp.cta_group::#3.#1#2 [$0], $1" 100 86 TENSOR_MEMORY;
    "stmatrix.sync.aligned.m8n8.x1{,.trans}.b16*" "=ar" "stmatrix.sync.aligned.m8n8.x1#1#s.b16 [$0], {$1}" 90 78;
    "stmatrix.sync.aligned.m8n8.x2{,.trans}.b16*" "=arr" "stmatrix.sync.aligned.m8n8.x2#1#s.b16 [$0], {$1, $2}" 90 78;
    "stmatrix.sync.aligned.m8n8.x4{,.trans}.b16*" "=arrrr"
        "stmatrix.sync.aligned.m8n8.x4#1#s.b16 [$0], {$1, $2, $3, $4}" 90 78;
};
