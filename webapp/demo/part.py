from webapp.demo.tasks import MakeSamples, StartCheck
from webapp.parts import Part

DEMO = Part(tasks=[MakeSamples, StartCheck])
