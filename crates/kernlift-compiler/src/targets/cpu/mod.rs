//! A shared object for x86-64.
use super::*;
pub struct Cpu {
    pub level: CpuLevel,
}
impl Platform for Cpu {
    fn machine(&self) -> Result<TargetMachine> {
        Err(crate::Error::Internal(format!("{:?} is not written yet", self.level)))
    }
    fn bind_math(&self, _: &Module, _: &Options) -> Result<()> {
        Ok(())
    }
    fn lower(&self, _: &Module, _: &mut [Launch], _: &Options) -> Result<()> {
        Ok(())
    }
    fn optimise(&self, _: &mut Module, _: &TargetMachine, _: &mut [Launch], _: &Options) -> Result<()> {
        Ok(())
    }
    fn emit(&self, _: Module, _: &TargetMachine) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
}
